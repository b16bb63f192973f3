package dev.flywheel.tools.check;

import static dev.flywheel.tools.client.Requests.bind;
import static dev.flywheel.tools.client.Requests.wrap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.tools.client.Requests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * A write, in each form that a request can give it.
 *
 * @param before the item's last acknowledged write
 */
record Change(Requests requests, Write before, Write write) {
  boolean deletes() {
    return !write.state().exists();
  }

  ObjectNode put() {
    return requests.put(write.toItem());
  }

  ObjectNode delete() {
    return requests.onKey(key());
  }

  ObjectNode batchEntry() {
    return deletes() ? Requests.deleteRequest(key()) : Requests.putRequest(write.toItem());
  }

  ObjectNode action(boolean asPut) {
    if (deletes()) {
      return wrap("Delete", delete());
    }
    return asPut ? wrap("Put", put()) : wrap("Update", update());
  }

  /**
   * Names only the attributes that change, if the item exists. A condition on the version then
   * keeps the others known, whatever landed late in between.
   */
  ObjectNode update() {
    if (!before.state().exists()) {
      return updateAll();
    }
    ObjectNode update = update(changed(), removed());
    update.put("ConditionExpression", Requests.VERSION + " = :before");
    return bind(update, ":before", Layout.stamp(before.item(), before.version()));
  }

  /** Sets or removes every attribute, so that it needs no condition. */
  ObjectNode updateAll() {
    ObjectNode attributes = write.attributes();
    return update(
        attributes, Write.INDEX_KEYS.stream().filter(name -> !attributes.has(name)).toList());
  }

  /** The write in PartiQL. */
  ObjectNode statement() {
    String table = '"' + requests.table() + '"';
    ArrayNode parameters = Json.array();
    StringBuilder text = new StringBuilder();
    if (deletes()) {
      text.append("DELETE FROM ").append(table).append(where(key(), parameters));
    } else if (before.state().exists()) {
      text.append("UPDATE ").append(table).append(' ');
      text.append(list(changed(), "SET %s = ?", " ", parameters));
      removed().forEach(name -> text.append(" REMOVE ").append(name));
      ObjectNode version = Layout.stamp(before.item(), before.version());
      text.append(where(key().set(Requests.VERSION, version), parameters));
    } else {
      text.append("INSERT INTO ").append(table).append(" VALUE {");
      text.append(list(write.toItem(), "'%s': ?", ", ", parameters)).append('}');
    }
    return Json.object().put("Statement", text.toString()).set("Parameters", parameters);
  }

  private ObjectNode update(ObjectNode set, List<String> remove) {
    ObjectNode update = requests.onKey(key());
    List<String> assignments = new ArrayList<>();
    for (Map.Entry<String, JsonNode> attribute : set.properties()) {
      assignments.add(attribute.getKey() + " = :" + attribute.getKey());
      bind(update, ":" + attribute.getKey(), (ObjectNode) attribute.getValue());
    }
    String removals = remove.isEmpty() ? "" : " REMOVE " + String.join(", ", remove);
    return update.put("UpdateExpression", "SET " + String.join(", ", assignments) + removals);
  }

  private ObjectNode changed() {
    ObjectNode old = before.attributes();
    ObjectNode changed = write.attributes();
    changed.properties().removeIf(field -> field.getValue().equals(old.get(field.getKey())));
    return changed;
  }

  private List<String> removed() {
    ObjectNode old = before.attributes();
    ObjectNode kept = write.attributes();
    return Write.INDEX_KEYS.stream().filter(name -> old.has(name) && !kept.has(name)).toList();
  }

  private ObjectNode key() {
    return Layout.key(write.item());
  }

  private static String where(ObjectNode attributes, ArrayNode parameters) {
    return " WHERE " + list(attributes, "%s = ?", " AND ", parameters);
  }

  /** Writes each attribute's name in a form, and adds its value to the parameters. */
  private static String list(
      ObjectNode attributes, String form, String separator, ArrayNode parameters) {
    StringJoiner text = new StringJoiner(separator);
    for (Map.Entry<String, JsonNode> attribute : attributes.properties()) {
      text.add(form.replace("%s", attribute.getKey()));
      parameters.add(attribute.getValue());
    }
    return text.toString();
  }
}
