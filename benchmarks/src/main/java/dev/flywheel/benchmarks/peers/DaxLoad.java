package dev.flywheel.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import dev.flywheel.proxy.dax.codec.Method;
import dev.flywheel.tools.client.Requests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;

/** GetItem in DAX's protocol at full speed, with the same lean client as HTTP and Redis get. */
final class DaxLoad implements Contender.Load {
  private static final CBORFactory CBOR = new CBORFactory();

  /** The opening text, layering 0, no pool, an empty map and a zero. */
  private static final byte[] GREETING = HexFormat.of().parseHex("674a37796e65354700f6a000");

  /** Zero, as a sort key. */
  private static final int SORT_KEY = 0x80;

  private final DaxPort proxy;
  private final Dataset dataset;
  private final Generator generator;

  DaxLoad(Rig rig, DaxPort proxy) throws IOException {
    this.proxy = proxy;
    this.dataset = proxy.target().dataset();
    dataset.fill(proxy.target().endpoint(), 0, Dataset.KEYS);
    generator =
        new LeanClient(
                proxy.url(),
                Prebuilt.write(rig.folder(), Dataset.KEYS, this::get),
                Framing.DAX,
                verifyReplies())
            .greetingWith(GREETING);
  }

  @Override
  public Map<Quantity, Double> run(Duration length) throws IOException {
    var unused = verifyReplies();
    Target target = proxy.target();
    double missesBefore = target.misses();
    Duration cpuBefore = target.server().cpuTime();
    Generator.Totals totals = generator.run(length);
    Map<Quantity, Double> figures = totals.figures(target.server(), cpuBefore);
    HttpLoad.requireHits(target.misses() - missesBefore, totals.requests());
    return figures;
  }

  /** Checks that each key's reply holds its item's text, and gives the length that all have. */
  private int verifyReplies() throws IOException {
    Set<Integer> lengths = new HashSet<>();
    try (Socket socket = new Socket(proxy.url().getHost(), proxy.url().getPort())) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(GREETING);
      for (int key = 0; key < Dataset.KEYS; key++) {
        socket.getOutputStream().write(get(key));
        byte[] buffer = new byte[2 * Dataset.ITEM_BYTES];
        int length = socket.getInputStream().read(buffer);
        String reply = new String(buffer, 0, Math.max(0, length), UTF_8);
        if (!dataset
            .item(key)
            .<ObjectNode>without(Requests.PARTITION)
            .findValuesAsText("S")
            .stream()
            .allMatch(reply::contains)) {
          throw new IOException("The DAX port gave a wrong reply");
        }
        lengths.add(length);
      }
    }
    if (lengths.size() != 1) {
      throw new IOException("The DAX port's replies differ in length");
    }
    return lengths.iterator().next();
  }

  private byte[] get(int number) {
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    ByteArrayOutputStream call = new ByteArrayOutputStream();
    try (CBORGenerator partition = CBOR.createGenerator(key);
        CBORGenerator out = CBOR.createGenerator(call)) {
      partition.writeString(Dataset.partition(number));
      partition.flush();
      key.write(SORT_KEY);
      out.writeNumber(1);
      out.writeNumber(Method.GET_ITEM.id());
      out.writeBinary(dataset.table().requests().table().getBytes(UTF_8));
      out.writeBinary(key.toByteArray());
      out.writeNull();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return call.toByteArray();
  }
}
