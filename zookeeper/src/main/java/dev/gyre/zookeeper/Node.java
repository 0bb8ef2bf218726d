package dev.gyre.zookeeper;

import com.fasterxml.jackson.annotation.JsonIgnore;

/** The value of one ZooKeeper node. Its components are the fields of the stored JSON. */
public sealed interface Node
    permits BindingNode,
        CatalogNode,
        ChangesNode,
        HistoryNode,
        KeptNode,
        ControllerNode,
        DropNode,
        IdentityNode,
        NameNode,
        PartitionNode,
        RebalanceNode,
        RegistrationNode,
        RingNode,
        SettingsNode,
        TopicNode,
        UserCountNode,
        UserNode {
  /** Where the node is, below the cluster's root. */
  String path();

  /**
   * Whether it holds what an operator has asked for, such as a topic's settings or a user's rights.
   * The cluster cannot work those out again, so it refuses a ZooKeeper that has forgotten any.
   */
  @JsonIgnore
  default boolean isDeclared() {
    return !(this instanceof PartitionNode
        || this instanceof BindingNode
        || this instanceof RegistrationNode
        || this instanceof ControllerNode
        || this instanceof DropNode
        || this instanceof IdentityNode
        || this instanceof HistoryNode
        || this instanceof ChangesNode
        || this instanceof KeptNode);
  }

  /** Stores this node, unless one is at its path. */
  default Write create() {
    return new Write(Write.Action.CREATE, this, 0);
  }
}
