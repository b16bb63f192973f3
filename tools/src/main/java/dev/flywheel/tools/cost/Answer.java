package dev.flywheel.tools.cost;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flywheel.protocol.CacheOutcome;
import dev.flywheel.protocol.Reply;

/**
 * What is kept of the reply to a read.
 *
 * @param content a hash of all that it said about the table
 * @param readUnits what it said that it cost
 */
record Answer(boolean hit, int content, double readUnits) {
  static Answer of(Reply reply) {
    ObjectNode json = reply.json();
    double units = json.path("ConsumedCapacity").path("CapacityUnits").asDouble();
    json.remove("ConsumedCapacity");
    return new Answer(reply.outcome() == CacheOutcome.HIT, json.hashCode(), units);
  }
}
