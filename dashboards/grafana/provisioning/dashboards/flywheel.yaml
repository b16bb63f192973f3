apiVersion: 1

providers:
  - name: Flywheel
    folder: Flywheel
    type: file
    options:
      path: /etc/grafana/dashboards
