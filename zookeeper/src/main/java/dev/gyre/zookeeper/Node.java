package dev.gyre.zookeeper;

/** The value of one ZooKeeper node. Its components are the fields of the stored JSON. */
public sealed interface Node
    permits BindingNode,
        CatalogNode,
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

  /** Stores this node, unless one is at its path. */
  default Write create() {
    return new Write(Write.Action.CREATE, this, 0);
  }
}
