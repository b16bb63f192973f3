# Any option, by its name without the dashes in front.
cache-size: 64MB
item-ttl: 5m
query-ttl: 30s

# Settings for one table, or for one of its indexes.
tables:
  sessions:
    item-ttl: 10s
  countries:
    query-ttl: 1h
    cache-scans: true
  orders:
    indexes:
      by-customer:
        query-ttl: 2m
      by-status: off
  payments: off

# Each key's rights. Its secret can stand here, or in --access-key or FLYWHEEL_ACCESS_KEY.
access-keys:
  shop: {}
  reports:
    read-only: true
    tables: [countries, payments]
