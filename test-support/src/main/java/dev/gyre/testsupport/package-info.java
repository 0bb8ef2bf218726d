/** What the tests of several modules share. It is no part of the product. */
@NullMarked
package dev.gyre.testsupport;

import org.jspecify.annotations.NullMarked;
