# About a minute of workloads that need only a POSIX system. Add --meter or --pdu for wall power.
#     evowatt record jobs/campaign_small.yaml --out run/small
period: 250ms
repeats: 2
idle: 2s
time: 5s # Each workload runs until it is stopped.
workloads:
  integer: &integer cksum /dev/zero
  floating: &floating awk 'BEGIN { for (x = 1; ; x++) sum += sin(x) }'
  memory: &memory dd if=/dev/zero of=/dev/null bs=65536k 2>/dev/null
  processes: while :; do env true; done
  together: [*integer, *floating, *memory]
