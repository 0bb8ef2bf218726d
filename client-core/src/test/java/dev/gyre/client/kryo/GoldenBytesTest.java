package dev.gyre.client.kryo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Serdes;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Topics hold these bytes. If a test here fails, change the code and not the test. */
class GoldenBytesTest {
  private static final String ORDER =
      """
      014001324f726465f24dc1ade54385506739bf8c968c014f42400d84286d40ac7ff25d45901c65007b412a60
      ac7c199c1f9744098602010e01010000000000000002000000000000000301144c696ee5d922c8ca8b3616f3
      9f05c438900f090103015e04047465e103000182c3a9010c53706c69f4fea74069424003010a436172e47963
      2a2509343234b2010e436173e83458771d41874a8ba6434f494ed3010180e2cfaa0600504149c4026e65f401
      f80a
      """;

  /** Each of the sample scalars as a whole record. */
  private static final String SCALARS =
      """
      01810101 018201fe 018301fdff 018401e900 01850109 018601808080808040 0187010000c03f
      0188010000000000000080 01098461eda080c3a9 018a010a400000000000000000 018b0103ff6a04
      018c010100000000000000ffffffffffffffff 018d0175726e3ae1 018e014555d2 018f0101
      019001ffffffffffffffffff05 019101feffffffffffffff80cab5ee01 01920101feffffff0f03
      019301fcffffff0f021d 01940101020304 019501e80f0a1b02e1 01960101fd7f3d000000
      019701e80f0a1b02e1f4 019801b0deecf10c004575726f70652f50617269f3
      019901417369612f546f6b79ef 019a0108 019b01e80f 019c01e80f02 019d01021d 01a001030100
      01a1010301ff 01a20102feff 01a30102e900 01a4010301d804 01a50102ffffffffffffffffff
      01a601020000803f 01a701020000000000000040 01a8010102 01a9010104 01aa01010000000000000840
      """;

  record Point(int x, String label) {}

  private static byte[] parse(String hex) {
    return HexFormat.of().parseHex(hex.replaceAll("\\s", ""));
  }

  @Test
  void exampleInTheManualHolds() {
    assertThat(Samples.write(new Point(3, "ok")))
        .isEqualTo(parse("01 40 01 10 506f696ef4 e850a70e 09 8316dc8c 05 6feb 06"));
  }

  @Test
  void structureIsEncodedAsItAlwaysWas() {
    assertThat(Samples.write(Samples.ORDER)).isEqualTo(parse(ORDER));
    assertThat(Serdes.kryo(Samples.Order.class).deserialize(parse(ORDER))).isEqualTo(Samples.ORDER);
  }

  @Test
  void scalarsAreEncodedAsTheyAlwaysWere() {
    String[] golden = SCALARS.strip().split("\\s+");
    assertThat(golden).hasSameSizeAs(Samples.SCALARS);
    for (int i = 0; i < golden.length; i++) {
      Object value = Samples.SCALARS.get(i);
      assertThat(HexFormat.of().formatHex(Samples.write(value))).isEqualTo(golden[i]);
      Object read = Serdes.kryo(Samples.declaredClass(value)).deserialize(parse(golden[i]));
      assertThat(read).isEqualTo(value);
    }
  }
}
