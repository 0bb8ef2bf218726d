package dev.gyre.broker.group;

import dev.gyre.protocol.message.Share;

/** A client's connection, as a coordinator sees it. */
public interface Contact {
  /** For requests that no member makes. */
  Contact NOBODY =
      new Contact() {
        @Override
        public String address() {
          return "";
        }

        @Override
        public void push(Share share) {}
      };

  /** For people. */
  String address();

  /** It must not block. Shares arrive in order, up to where the connection breaks. */
  void push(Share share);
}
