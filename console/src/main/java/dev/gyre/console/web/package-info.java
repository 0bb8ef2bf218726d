/**
 * The web console: its files, and the JSON that they draw. It asks the cluster through the ordinary
 * clients, logged in as whoever is looking, and so holds no rule of access. Its routes run on the
 * HTTP server's threads, several at once, and block.
 */
@NullMarked
package dev.gyre.console.web;

import org.jspecify.annotations.NullMarked;
