# Gives each server its name, also before it is ready.
apiVersion: v1
kind: Service
metadata:
  name: zookeeper
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: zookeeper}
  ports:
    - {name: client, port: 2181}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zookeeper
spec:
  serviceName: zookeeper
  replicas: 3
  ordinals: {start: 1}
  podManagementPolicy: Parallel
  # The probe sees only that a server listens. This gives it time to join before an update goes on.
  minReadySeconds: 30
  selector:
    matchLabels: {app: zookeeper}
  template:
    metadata:
      labels: {app: zookeeper}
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
                matchLabels: {app: zookeeper}
      volumes:
        - name: secrets
          secret: {secretName: zookeeper, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
      containers:
        - name: zookeeper
          image: gyre
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /etc/gyre/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
          args:
            - zookeeper
            - --data=/data/zookeeper
            - --host=0.0.0.0
            - --id=$(ID)
            - "--peers=1=zookeeper-1.zookeeper.gyre.svc.cluster.local:2888:3888,\
              2=zookeeper-2.zookeeper.gyre.svc.cluster.local:2888:3888,\
              3=zookeeper-3.zookeeper.gyre.svc.cluster.local:2888:3888"
            - --tls-cert=/etc/gyre/secrets/tls.crt
            - --tls-key=/etc/gyre/secrets/tls.key
            - --tls-ca=/etc/gyre/secrets/ca.crt
            - --password-file=/etc/gyre/secrets/password
          env:
            - name: ID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          ports:
            - {name: client, containerPort: 2181}
          readinessProbe:
            tcpSocket: {port: client}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 1Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: zookeeper
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: zookeeper}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: zookeeper
spec:
  podSelector:
    matchLabels: {app: zookeeper}
  ingress:
    - from: [podSelector: {matchLabels: {app: broker}}]
      ports: [port: 2181]
    - from: [podSelector: {matchLabels: {app: zookeeper}}]
      ports: [port: 2888, port: 3888]
