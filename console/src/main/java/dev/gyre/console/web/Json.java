package dev.gyre.console.web;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.gyre.console.http.Response;

/** Writes every {@code long} as a string, since JavaScript rounds numbers beyond 53 bits. */
final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .addModule(
              new SimpleModule()
                  .addSerializer(long.class, ToStringSerializer.instance)
                  .addSerializer(Long.class, ToStringSerializer.instance))
          .build();

  private Json() {}

  static Response of(Object value) {
    return Response.json(200, MAPPER.valueToTree(value));
  }
}
