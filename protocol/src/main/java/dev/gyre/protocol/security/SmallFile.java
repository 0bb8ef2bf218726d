package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file that a user names for a secret, a key or certificates. */
final class SmallFile {
  private static final int MAX_BYTES = 1 << 20;

  private SmallFile() {}

  /** Its text, in UTF-8 or, as Windows PowerShell saves it, in UTF-16 with a byte order mark. */
  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw unusable(file, "it is larger than 1MB. Check that it is the right file");
      }
      boolean wide = bytes.length >= 2 && (bytes[0] & 0xFE) == 0xFE && (bytes[0] ^ bytes[1]) == 1;
      Charset charset = wide ? UTF_16 : UTF_8;
      String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (NoSuchFileException e) {
      throw unusable(file, "there is no such file");
    } catch (AccessDeniedException e) {
      throw unusable(file, "this user may not read it");
    } catch (CharacterCodingException e) {
      throw unusable(
          file, "it is not text. Keys and certificates must be in PEM form, and secrets in UTF-8");
    } catch (IOException e) {
      throw unusable(file, String.valueOf(e.getMessage()));
    }
  }

  static GyreException unusable(Path file, String reason) {
    return new GyreException(ErrorCode.INVALID_SETTING, "Cannot use " + file + ": " + reason + ".");
  }
}
