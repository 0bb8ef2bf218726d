package dev.gyre.protocol.message;

/** One right to one resource. */
public record Acl(Right right, Resource resource) implements Control {
  /** Whether there is something that both allow. */
  public boolean overlaps(Acl other) {
    return right == other.right
        && (resource.covers(other.resource) || other.resource.covers(resource));
  }

  static Acl read(FieldReader in) {
    return new Acl(
        Right.valueOf(in.getString()),
        new Resource(Resource.Kind.valueOf(in.getString()), in.getString()));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(right.name()).putString(resource.kind().name()).putString(resource.name());
  }

  /** As the arguments of {@code gyre acl grant} that follow the user's name. */
  @Override
  public String toString() {
    return right + " " + resource;
  }
}
