# Alert rules for Prometheus. Name this file under rule_files, and scrape each cluster as a job
# whose name begins with gyre. docs/monitoring.md explains the metrics.
groups:
  - name: gyre-cluster
    # Every broker reports the whole cluster, so these take the worst that any of them sees.
    rules:
      - alert: GyrePartitionsOffline
        expr: max by (job) (gyre_cluster_partitions_offline) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have no leader, and can be neither read nor written."
          description: "`gyre health` names them, and the brokers that they wait for."

      - alert: GyrePartitionsUnwritable
        expr: max by (job) (gyre_cluster_partitions_under_min_in_sync) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have too few replicas in sync to take writes."
          description: "Start the brokers that `gyre health` names."

      - alert: GyrePartitionsUnderReplicated
        expr: max by (job) (gyre_cluster_partitions_under_replicated) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions lack a replica, and healing has not made up for it."
          description: "Stop no other broker. `gyre health` says which are behind."

      - alert: GyreBrokersDown
        expr: max by (job) (gyre_cluster_brokers_down) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} brokers on the ring are not running."
          description: "`gyre ring` names them. Start them, or use `gyre rebalance --drain`."

      - alert: GyreNoController
        expr: max by (job) (gyre_broker_controller * gyre_broker_zookeeper_connected) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No controller is in reach of ZooKeeper, so no leader can be replaced."
          description: "Stop no broker. Check that a majority of ZooKeeper's servers run."

      - alert: GyreMovesPaused
        expr: max by (job) (gyre_cluster_moves_paused) > 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: "Moves are paused, so the replicas of a lost broker would not be replaced."
          description: "`gyre rebalance --resume` allows them again."

  - name: gyre-broker
    rules:
      - alert: GyreBrokerUnreachable
        expr: up{job=~"gyre.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."
          description: "Check that the broker runs. Prometheus's page of targets shows the error."

      - alert: GyreZooKeeperUnreachable
        expr: gyre_broker_zookeeper_connected == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach ZooKeeper."
          description: "Its log has the address that it tries."

      - alert: GyreBrokerKeepsFallingBehind
        expr: changes(gyre_broker_in_sync_drops_total[30m]) >= 4
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps dropping out of in-sync sets."
          description: "Writes wait for it each time. Look at its sync time, network and GC pauses."

      - alert: GyreDiskFull
        expr: gyre_disk_free_bytes < gyre_disk_min_free_bytes or increase(gyre_refused_batches_total{reason="disk_full"}[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes, because its disk is full."
          description: "Set retention with `gyre topic alter`, use `gyre topic trim`, or add a broker."

      - alert: GyreDiskFilling
        # A trend needs some hours of history, or a new broker's growing journal would set it off.
        expr: |
          (predict_linear(gyre_disk_free_bytes[6h], 24 * 3600) < gyre_disk_min_free_bytes and gyre_disk_free_bytes offset 3h)
          or gyre_disk_free_bytes < 2 * gyre_disk_min_free_bytes
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} is nearly full, or will be within a day."
          description: "Records are kept for ever unless their topic has a retention."

      - alert: GyreSlowSyncs
        expr: histogram_quantile(0.99, rate(gyre_journal_sync_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One sync in 100 on {{ $labels.instance }} takes {{ $value | humanizeDuration }}."
          description: "Acknowledgements wait for the slowest disk of their in-sync set."

      - alert: GyreSlowWrites
        expr: histogram_quantile(0.99, sum by (job, instance, le) (rate(gyre_request_seconds_bucket{request="produce"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One write in 100 to {{ $labels.instance }} takes {{ $value | humanizeDuration }}."
          description: "Look at the sync time and held journal of this broker and of its followers."

      - alert: GyreCheckpointsBehind
        expr: gyre_journal_held_bytes / gyre_journal_limit_bytes > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The journal of {{ $labels.instance }} is nearly full, and writes will wait."
          description: "Its disk takes less than it is sent. Add a broker, or give it a faster disk."

      - alert: GyreProducersRefused
        expr: increase(gyre_refused_batches_total{reason="too_many_producers"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no room to remember new producers."
          description: "Find the application that makes a producer for each send, or raise max-producer-states."

      - alert: GyreMoveStalled
        expr: gyre_broker_incoming_copies > 0 and changes(gyre_broker_incoming_bytes[10m]) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Copies to {{ $labels.instance }} make no progress."
          description: "`gyre rebalance --status` says what they wait for."

      - alert: GyreConnectionsNearLimit
        expr: sum without (listener) (gyre_connections{listener!="http"}) / gyre_connections_limit > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its connections."
          description: "Find the client that leaks them, or raise max-connections and ulimit -n."

      - alert: GyreLoginsRefused
        expr: increase(gyre_refused_logins_total[10m]) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing logins."
          description: "Its log says where they come from."

      - alert: GyreCertificateExpiring
        expr: gyre_tls_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires in {{ $value | humanizeDuration }}."
          description: "Replace its files. The broker takes them up without a restart."

  - name: gyre-groups
    # A group's series move with its coordinator, so these leave the instance out.
    rules:
      - alert: GyreGroupFallingBehind
        expr: |
          max by (job, group, topic) (gyre_group_lag_records) > 1000
          > max by (job, group, topic) (gyre_group_lag_records offset 15m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} is {{ $value | humanize }} records behind in {{ $labels.topic }}, and losing ground."
          description: "`gyre group describe` shows its members, and the lag of each partition."

      - alert: GyreGroupMissedRecords
        expr: max by (job, group, topic) (gyre_group_missed_records) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Records of {{ $labels.topic }} were deleted before group {{ $labels.group }} had them."
          description: "Move it on with `gyre group seek`, or delete it if it is no longer used."
