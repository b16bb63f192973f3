package dev.flywheel.proxy.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flywheel.protocol.json.Json;
import dev.flywheel.proxy.fleet.member.FleetStats;
import dev.flywheel.proxy.metrics.Exposition;

/** The fleet as the metrics and the status show it. */
public record FleetReport(Fleet fleet) implements Exposition.Source {
  @Override
  public void export(Exposition out) {
    FleetStats stats = fleet.stats();
    out.gauge("fleet_link_up", "1 while this member hears its own heartbeats.")
        .add(stats.linkUp() ? 1 : 0);
    var members = out.gauge("fleet_members", "Members heard, with this one, and members silent.");
    members.add(stats.present(), "state", "present");
    members.add(stats.silent(), "state", "silent");
    out.histogram(
            "fleet_propagation", "Time from an invalidation here until the server sends it to all.")
        .add(stats.propagation);
    var messages = out.counter("fleet_messages", "Messages on the link.");
    messages.add(stats.messagesSent.doubleValue(), "direction", "sent");
    messages.add(stats.messagesReceived.doubleValue(), "direction", "received");
    var bytes = out.counter("fleet_bytes", "Bytes of those messages.");
    bytes.add(stats.bytesSent.doubleValue(), "direction", "sent");
    bytes.add(stats.bytesReceived.doubleValue(), "direction", "received");
    out.counter("fleet_link_losses", "Times that the link went down.")
        .add(stats.linkLosses.doubleValue());
    out.counter("fleet_gaps", "Missed or unreadable messages, which empty the cache.")
        .add(stats.gaps.doubleValue());
    out.counter("fleet_overflows", "Times that unsent invalidations were widened to whole tables.")
        .add(stats.overflows.doubleValue());
    out.counter("fleet_cut_off_writes", "Writes that began while the link was down.")
        .add(stats.cutOffWrites.doubleValue());
    out.counter("fleet_unannounced_writes", "Writes to a table that the fleet was not told of.")
        .add(stats.unannouncedWrites.doubleValue());
  }

  public JsonNode toJson() {
    FleetStats stats = fleet.stats();
    return Json.object()
        .put("member", fleet.name())
        .put("linkUp", stats.linkUp())
        .put("present", stats.present())
        .put("silent", stats.silent())
        .put("roundTripSeconds", stats.roundTripNanos() / 1e9)
        .put("gaps", stats.gaps.sum());
  }
}
