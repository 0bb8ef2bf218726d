apiVersion: v1
kind: Namespace
metadata:
  name: gyre
  labels:
    pod-security.kubernetes.io/enforce: restricted
