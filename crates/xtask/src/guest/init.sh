#!/bin/busybox sh
# The guest's first process. It uses `flexmesh` as a person would, and stops at the first surprise.
/bin/busybox --install -s /bin
export PATH=/bin LD_LIBRARY_PATH=/lib
mkdir -p /dev /etc /proc /sys /tmp
mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t tracefs trace /sys/kernel/tracing
depmod
printf 'root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/:/bin/sh\n' > /etc/passwd
printf 'root:x:0:\nuser:x:1000:\n' > /etc/group

ROCCA=0000:01:00.0
AES=0000:02:00.0
NODE=/dev/vfio/$(basename "$(readlink /sys/bus/pci/devices/$ROCCA/iommu_group)")
VERIFY="flexmesh verify --backend vfio --device $ROCCA"
REPLAY="flexmesh replay /trace.csv --backend vfio --device $ROCCA --rate 100G --json"
CALLS=/sys/kernel/tracing/events/raw_syscalls/sys_enter
INTERRUPTS=/sys/kernel/tracing/events/irq/irq_handler_entry
OUT=/tmp/out

now() { cut -d ' ' -f 1 /proc/uptime; }
check() { printf '%6s s  %s\n' "$(now)" "$1"; }
fail() { cat $OUT; dmesg | tail; echo "FAILED: $1"; poweroff -f; }
succeeds() { "$@" > $OUT 2>&1 || fail "$* did not succeed"; }
refuses() { "$@" > $OUT 2>&1; [ $? = 1 ] || fail "$* did not exit with 1"; }
says() { grep -q -e "$1" $OUT || fail "it did not say: $1"; }
sudo() { "$@"; }
advice() { sed -n "s/.*run: \(.*$1.*\)/\1/p" $OUT; }
follow_advice() { eval "$(advice "$1")" > /dev/null || fail "its advice did not work"; }
count() { echo "hist:keys=common_pid if $2" > "$1/trigger"; }
counted() { awk '/Hits:/ { print $2 }' "$1/hist"; }

# Both the doctor and an attempt to open the card must give this advice to an ordinary user.
user_is_told() {
  for command in "flexmesh doctor --device $ROCCA" "$VERIFY"; do
    refuses su user -c "$1; $command"
    says "run: .*$2"
  done
}

replays_correctly() {
  succeeds $REPLAY "$@"
  says '"failed":0,'
  says '"checked":[1-9]'
}

# Returns once the card is serving a replay that has half a million requests.
start_load() {
  before=$(counted $INTERRUPTS)
  $REPLAY --users 100 > /tmp/load 2>&1 &
  until [ "$(counted $INTERRUPTS)" -gt $((before + 5)) ]; do
    kill -0 $! || fail "the replay has ended: $(cat /tmp/load)"
    sleep 0.1
  done
}

count $CALLS 'comm ~ "flexmesh*"'
count $INTERRUPTS 'name ~ "vfio-msix*"'

check "another function is left alone"
refuses flexmesh verify --backend vfio --device 00:1f.0
says "not a FlexMesh card"

check "the doctor's commands bind the cards, and a failed open gives the same"
refuses $VERIFY
from_opening=$(advice $ROCCA)
refuses flexmesh doctor
[ -n "$from_opening" ] && [ "$from_opening" = "$(advice $ROCCA)" ] || fail "the advice differs"
follow_advice drivers_probe
# BusyBox, unlike kmod, loads no module that is only recommended.
refuses $VERIFY
follow_advice vfio_iommu_type1
succeeds flexmesh doctor

check "an ordinary user is told of the node and the memlock limit, and then verifies Rocca-S"
user_is_told true "chown .* $NODE"
chown user "$NODE"
user_is_told "ulimit -l 64" prlimit
succeeds su user -c "$VERIFY --cipher rocca-s"

check "AES-GCM is verified, on huge pages"
succeeds flexmesh doctor
follow_advice nr_hugepages
succeeds flexmesh verify --backend vfio --device $AES --cipher aes-gcm

check "a replay has the right results, and MSI-X interrupts"
before=$(counted $INTERRUPTS)
replays_correctly
says '"requests":5000,'
[ "$(counted $INTERRUPTS)" -gt "$before" ] || fail "no interrupt came"

check "a replay holds the card and the huge pages until it is killed"
start_load
grep -q 'HugePages_Free: *0' /proc/meminfo || fail "the huge pages are unused"
refuses $VERIFY
says "in use"
kill -9 $!
wait $! 2> /dev/null
grep -q 'HugePages_Free: *2' /proc/meminfo || fail "the huge pages are still held"

check "the next replay finds a clean card"
first=$(counted $CALLS)
replays_correctly
second=$(counted $CALLS)
replays_correctly --users 3
more=$(($(counted $CALLS) - 2 * second + first))
check "10,000 more requests took $more more system calls"
[ $more -lt 10000 ] || fail "requests cost system calls"

check "a card that is removed under load fails the replay within 5 s"
start_load
start=$(now)
echo 1 > /sys/bus/pci/devices/$ROCCA/remove
wait $!
[ $? = 1 ] || fail "the replay did not exit with 1: $(cat /tmp/load)"
awk "BEGIN { exit $(now) - $start >= 5 }" || fail "the replay took too long to fail"
mv /tmp/load $OUT
says "being removed"

dmesg | grep -e 'DMAR.*fault' -e 'Call Trace' > $OUT && fail "the kernel has complained"
echo "The guest passed every check."
poweroff -f
