# Scrapes /metrics of the seven services. A service that has none shows as down.
global:
  scrape_interval: 5s

scrape_configs:
  - job_name: ledgerline
    static_configs:
      - {targets: ["gateway:8000"], labels: {service: gateway}}
      - {targets: ["ledger:8001"], labels: {service: ledger}}
      - {targets: ["risk:8002"], labels: {service: risk}}
      - {targets: ["sanctions:8003"], labels: {service: sanctions}}
      - {targets: ["fx:8004"], labels: {service: fx}}
      - {targets: ["insights:8005"], labels: {service: insights}}
      - {targets: ["notifier:8006"], labels: {service: notifier}}
