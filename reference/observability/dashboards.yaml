# Tells Grafana where the dashboard is.
apiVersion: 1

providers:
  - name: ledgerline
    type: file
    options: {path: /etc/grafana/dashboards}
