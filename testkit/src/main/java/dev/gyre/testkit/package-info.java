/** A cluster for an application's own tests. The test's thread owns it. */
@NullMarked
package dev.gyre.testkit;

import org.jspecify.annotations.NullMarked;
