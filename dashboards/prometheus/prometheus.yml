global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The admin port of every proxy and store. FlywheelDown relies on this job's name.
  - job_name: flywheel
    static_configs:
      - targets: ["flywheel:8090"]
