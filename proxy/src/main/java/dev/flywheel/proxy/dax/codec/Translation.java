package dev.flywheel.proxy.dax.codec;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A DAX call as a DynamoDB request, and the way back for its reply. */
public record Translation(ObjectNode request, ReplyForm form) {}
