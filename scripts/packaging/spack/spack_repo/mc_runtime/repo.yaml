repo:
  namespace: mc_runtime
  api: v2.0
