"""What every model here needs from the machine: devices, the cache and optional packages."""
