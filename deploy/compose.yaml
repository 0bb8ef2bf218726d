# Three secured brokers and a ZooKeeper ensemble on one machine. docs/deploying.md has the steps.
name: gyre

x-server: &server
  image: gyre
  pull_policy: never
  # A broker gives up if ZooKeeper does not answer in time.
  restart: unless-stopped
  stop_grace_period: 1m
  read_only: true
  # Netty and the codecs load native code from here.
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-zookeeper: &zookeeper
  <<: *server
  entrypoint:
    - gyre
    - zookeeper
    - --data=/data
    - --host=0.0.0.0
    - --peers=1=zookeeper-1:2888:3888,2=zookeeper-2:2888:3888,3=zookeeper-3:2888:3888
    - --tls-cert=/etc/gyre/secrets/tls.crt
    - --tls-key=/etc/gyre/secrets/tls.key
    - --tls-ca=/etc/gyre/secrets/ca.crt
    - --password-file=/etc/gyre/secrets/password

x-broker: &broker
  <<: *server
  # The example configuration names the secrets, and the variables override the rest of it.
  command: [broker, --config=/opt/gyre/conf/broker.conf]
  depends_on: [zookeeper-1, zookeeper-2, zookeeper-3]

x-settings: &settings
  GYRE_CFG_DATA: /data
  GYRE_CFG_ZOOKEEPER: zookeeper-1:2181,zookeeper-2:2181,zookeeper-3:2181

services:
  zookeeper-1:
    <<: *zookeeper
    command: [--id=1]
    volumes: ["zookeeper-1:/data", "./secrets/zookeeper:/etc/gyre/secrets:ro"]

  zookeeper-2:
    <<: *zookeeper
    command: [--id=2]
    volumes: ["zookeeper-2:/data", "./secrets/zookeeper:/etc/gyre/secrets:ro"]

  zookeeper-3:
    <<: *zookeeper
    command: [--id=3]
    volumes: ["zookeeper-3:/data", "./secrets/zookeeper:/etc/gyre/secrets:ro"]

  broker-1:
    <<: *broker
    environment:
      <<: *settings
      GYRE_CFG_ID: "1"
      GYRE_CFG_ADVERTISE: localhost:7401
      GYRE_CFG_ADVERTISE_KAFKA: localhost:9401
      GYRE_CFG_ADVERTISE_PEERS: broker-1:7400
      GYRE_CFG_HTTP_PORT: "7481"
    ports: ["127.0.0.1:7401:7400", "127.0.0.1:9401:9092", "127.0.0.1:7481:7481"]
    volumes: ["broker-1:/data", "./secrets/broker:/etc/gyre/secrets:ro"]

  broker-2:
    <<: *broker
    environment:
      <<: *settings
      GYRE_CFG_ID: "2"
      GYRE_CFG_ADVERTISE: localhost:7402
      GYRE_CFG_ADVERTISE_KAFKA: localhost:9402
      GYRE_CFG_ADVERTISE_PEERS: broker-2:7400
      GYRE_CFG_HTTP_PORT: "7482"
    ports: ["127.0.0.1:7402:7400", "127.0.0.1:9402:9092", "127.0.0.1:7482:7482"]
    volumes: ["broker-2:/data", "./secrets/broker:/etc/gyre/secrets:ro"]

  broker-3:
    <<: *broker
    environment:
      <<: *settings
      GYRE_CFG_ID: "3"
      GYRE_CFG_ADVERTISE: localhost:7403
      GYRE_CFG_ADVERTISE_KAFKA: localhost:9403
      GYRE_CFG_ADVERTISE_PEERS: broker-3:7400
      GYRE_CFG_HTTP_PORT: "7483"
    ports: ["127.0.0.1:7403:7400", "127.0.0.1:9403:9092", "127.0.0.1:7483:7483"]
    volumes: ["broker-3:/data", "./secrets/broker:/etc/gyre/secrets:ro"]

volumes:
  zookeeper-1:
  zookeeper-2:
  zookeeper-3:
  broker-1:
  broker-2:
  broker-3:
