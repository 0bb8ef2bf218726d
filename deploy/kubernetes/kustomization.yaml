# Three secured brokers and a ZooKeeper ensemble. docs/deploying.md has the steps.
namespace: gyre
resources: [namespace.yaml, zookeeper.yaml, broker.yaml]
images:
  # Where you have pushed the image.
  - name: gyre
    newName: gyre
    newTag: 0.1.0
