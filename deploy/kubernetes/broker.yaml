# Gives each broker its name. Peers have to reach a broker before it can catch up and be ready.
apiVersion: v1
kind: Service
metadata:
  name: broker
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: broker}
  ports:
    - {name: gyre, port: 7400}
    - {name: kafka, port: 9092}
    - {name: https, port: 7480}
---
# Where clients begin: any broker that is ready.
apiVersion: v1
kind: Service
metadata:
  name: bootstrap
spec:
  selector: {app: broker}
  ports:
    - {name: gyre, port: 7400}
    - {name: kafka, port: 9092}
    - {name: https, port: 7480}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker
spec:
  serviceName: broker
  replicas: 3
  ordinals: {start: 1}
  # After an outage, no broker may be ready until another is back.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {app: broker}
  template:
    metadata:
      labels: {app: broker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: broker}
      volumes:
        - name: secrets
          secret: {secretName: broker, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
      containers:
        - name: broker
          image: gyre
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /etc/gyre/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
          # The example configuration names the secrets, and the variables override the rest of it.
          args: [broker, --config=/opt/gyre/conf/broker.conf]
          env:
            - name: GYRE_CFG_ID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
            - {name: GYRE_CFG_DATA, value: /data/broker}
            - {name: GYRE_CFG_ADVERTISE, value: "broker-$(GYRE_CFG_ID).broker.gyre.svc.cluster.local"}
            - {name: GYRE_CFG_HTTP_HOSTS, value: bootstrap.gyre.svc.cluster.local}
            - name: GYRE_CFG_ZOOKEEPER
              value: "zookeeper-1.zookeeper.gyre.svc.cluster.local:2181,\
                zookeeper-2.zookeeper.gyre.svc.cluster.local:2181,\
                zookeeper-3.zookeeper.gyre.svc.cluster.local:2181"
          ports:
            - {name: gyre, containerPort: 7400}
            - {name: kafka, containerPort: 9092}
            - {name: https, containerPort: 7480}
          # Ten minutes to replay the journal.
          startupProbe:
            httpGet: {path: /live, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /live, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /ready, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          # What the JVM leaves of this is the page cache.
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: broker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: broker}
