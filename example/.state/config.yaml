checks:
  test: node --test
retry: { backoff_seconds: 0 }
# The demo's commands are scripted, so there is nothing to confine. Remove this line before you use a real model.
sandbox: off
