"""Each sensor against the real thing where this machine has it, and against a stand-in where not."""

import os
import shutil
import socket
import subprocess
import sys
from glob import glob
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, run
from recordings import aligned, background, fake_nvml, raw, record, total, write_tree
from searches import wait_until

RANGE_UJ = 262_143_328_850
RARITAN = ".1.3.6.1.4.1.13742.6"
COMMUNITY = "c0mmunity-s3cret"
PASSPHRASE = "passphrase-s3cret"


def zone(entry, name, energy_uj=0):
    folder = f"class/powercap/{entry}"
    return {f"{folder}/name": name, f"{folder}/energy_uj": energy_uj, f"{folder}/max_energy_range_uj": RANGE_UJ}


def listing(*arguments, before=(), env=None):
    command = [*before, PROGRAM, "record", "--list", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, env=env).stdout


def needs(sensor, *arguments):
    text = listing("--sensors", sensor, *arguments)
    if f"{sensor}: available" not in text:
        pytest.skip(text)


def needs_build_with(library, *arguments):
    if f"built without {library}" in run("record", "--list", *arguments, env={"EVOWATT_SNMP_COMMUNITY": "x"}).stdout:
        pytest.skip(f"evowatt was built without {library}")


# Writes each line's values over its files in place, as the kernel would, and holds them a while.
STEPPER = """
import os, sys, time
for step in eval(sys.argv[1]):
    for path, value in step.items():
        os.pwrite(os.open(path, os.O_WRONLY), b"%-20s" % str(value).encode(), 0)
    time.sleep(0.12)
"""


def stepping(steps):
    return ["--", sys.executable, "-c", STEPPER, repr(steps)]


def test_rapl_unwraps_tells_a_reset_and_adds_no_nested_zone(tmp_path):
    start = RANGE_UJ - 25_000_000
    tree = write_tree(
        tmp_path / "sys",
        zone("intel-rapl:0", "package-0", start)
        | zone("intel-rapl:0:0", "core")
        | zone("intel-rapl:0:1", "dram", 90_000_000_000)
        | zone("intel-rapl:1", "package-1")
        | zone("intel-rapl:2", "psys")
        | zone("intel-rapl-mmio:0", "package-0"),
    )
    joules = {"intel-rapl:0:0": 6, "intel-rapl:1": 4, "intel-rapl:2": 30, "intel-rapl-mmio:0": 10}
    steps = [
        {name: each * n * 10**6 for name, each in joules.items()}
        | {"intel-rapl:0": (start + n * 10**7) % RANGE_UJ, "intel-rapl:0:1": n * 10**6 + (n < 4) * 90_000_000_000}
        for n in range(1, 7)
    ]
    steps = [{f"{tree}/class/powercap/{name}/energy_uj": value for name, value in step.items()} for step in steps]
    record(tmp_path / "r.h5", "--sysfs", tree, *stepping(steps), sensors="rapl", period="50ms")

    assert raw(tmp_path / "r.h5", "rapl")["socket0.rapl_package"].iloc[[0, -1]].tolist() == [start, 35_000_000]
    table, summary = aligned(tmp_path / "r.h5")
    assert total(table, "rapl_package [W]") == pytest.approx(6 * (10 + 4), rel=1e-4)
    assert total(table, "rapl_core [W]") == pytest.approx(36, rel=1e-4)
    assert total(table, "rapl_psys [W]") == pytest.approx(180, rel=1e-4)
    assert table["rapl_dram [W]"].isna().any() and total(table, "rapl_dram [W]") < 6
    assert "1 wrap" in summary and "1 reset" in summary


def test_rapl_leaves_a_gap_while_a_zone_fails(tmp_path):
    tree = write_tree(tmp_path / "sys", zone("intel-rapl:0", "package-0", 1000))
    path = f"{tree}/class/powercap/intel-rapl:0/energy_uj"
    steps = [{path: value} for value in (2000, "", "", "", 5000, 6000)]
    done = record(tmp_path / "r.h5", "--sysfs", tree, *stepping(steps), sensors="rapl,cpu", period="50ms")
    assert "socket0.rapl_package: No data available" in done.stderr and "answers again" in done.stderr
    energy = raw(tmp_path / "r.h5", "rapl")["socket0.rapl_package"]
    assert energy.isna().any() and energy.iloc[-1] == 6000
    assert raw(tmp_path / "r.h5", "cpu").notna().all().all()


def test_rapl_counts_a_mirrored_die_once(tmp_path):
    dies = [("package-0-die-0", 7), ("package-0-die-1", 7), ("package-1-die-0", 7), ("package-1-die-1", 9)]
    for index, die in enumerate(dies):
        write_tree(tmp_path / "sys", zone(f"intel-rapl:{index}", *die))
    record(tmp_path / "r.h5", "--sysfs", tmp_path / "sys", "true", sensors="rapl")
    devices = [name.split(".")[0] for name in raw(tmp_path / "r.h5", "rapl").columns[2:]]
    assert devices == ["socket0-die-0", "socket1-die-0", "socket1-die-1"]


def test_a_denied_rapl_zone_is_explained_and_no_partial_sum_is_offered(tmp_path):
    tree = write_tree(tmp_path, zone("intel-rapl:0", "package-0") | zone("intel-rapl:1", "package-1"))
    (tree / "class/powercap/intel-rapl:1/energy_uj").chmod(0)
    unprivileged = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    text = listing("--sysfs", tree, "--sensors", "rapl,cpu", before=unprivileged)
    assert "rapl: denied" in text and "intel-rapl:1/energy_uj: Permission denied" in text and "chmod a+r" in text
    assert "rapl_package" not in text and "cpu: available" in text

    write_tree(tmp_path, zone("intel-rapl:0:0", "dram"))
    text = listing("--sysfs", tree, "--sensors", "rapl", before=unprivileged)
    assert "rapl_dram" in text and "rapl_package" not in text and "Permission denied" in text


def test_rapl_falls_back_to_perf_events(tmp_path):
    """The kernel's CPU clock stands in for a package: 1e9 ns a second, scaled to 40 W."""
    needs("counters", "--counters", "node")
    pmu = {"type": 1, "cpumask": 0, "events/energy-pkg": "event=0x00", "events/energy-pkg.scale": "4e-8"}
    write_tree(tmp_path / "bus/event_source/devices/power", pmu)
    record(tmp_path / "r.h5", "--sysfs", tmp_path, "--time", "0.5s", sensors="rapl")
    assert aligned(tmp_path / "r.h5")[0]["rapl_package [W]"].median() == pytest.approx(40, rel=0.05)


def test_frequency_is_per_thread_with_a_mean(tmp_path):
    speeds = {"cpu0": 1_200_000, "cpu1": 3_000_000, "cpu2": "<unknown>", "cpu10": 2_400_000}
    write_tree(tmp_path, {f"devices/system/cpu/{cpu}/cpufreq/scaling_cur_freq": khz for cpu, khz in speeds.items()})
    record(tmp_path / "r.h5", "--sysfs", tmp_path, "--time", "0.2s", sensors="frequency")
    assert raw(tmp_path / "r.h5", "frequency")["cpu10.cpu_frequency"].iloc[0] == 2_400_000
    assert np.allclose(aligned(tmp_path / "r.h5")[0]["cpu_frequency [MHz]"], 2200)


def test_libsensors_reads_a_hwmon_tree(tmp_path):
    """libsensors looks only in /sys, so the tree is mounted there in a private namespace."""
    needs_build_with("libsensors")
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("a private /sys/class needs the right to make namespaces")
    cores = {"temp2_input": 41000, "temp2_label": "Core 0", "temp3_input": 45500, "temp3_label": "Core 1"}
    write_tree(tmp_path / "class/hwmon/hwmon0", {"name": "coretemp", "temp2_max": 99000, **cores})
    write_tree(tmp_path / "class/hwmon/hwmon1", {"name": "nvme", "temp1_input": 30000})
    inside = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /sys/class && exec "$@"', tmp_path / "class"]
    options = ["--sensors", "temperature", "--time", "0.3s", "--out", tmp_path / "r.h5"]
    subprocess.run([*inside, PROGRAM, "record", *options], check=True)
    assert raw(tmp_path / "r.h5", "temperature")["coretemp-virtual-0.Core_1.cpu_temperature"].iloc[0] == 45.5
    table = aligned(tmp_path / "r.h5")[0]
    assert np.allclose(table[["cpu_temperature [degC]", "nvme_temperature [degC]"]], [43.25, 30])


# A child, and a thread of it, each burn 0.15 s, all after the counters were opened.
BURNER = """
import os, threading, time
def burn():
    while time.thread_time() < 0.15:
        pass
if os.fork() == 0:
    thread = threading.Thread(target=burn)
    thread.start()
    burn()
    thread.join()
    os._exit(0)
os.wait()
print(sum(os.times()[:4]))
"""


def test_counters_and_procfs_see_the_commands_threads_and_children(tmp_path):
    needs("counters")
    done = record(tmp_path / "r.h5", "--", sys.executable, "-c", BURNER, sensors="counters,cpu,memory")
    used_s = float(done.stdout)
    counted_s = raw(tmp_path / "r.h5", "counters")["command.perf::TASK-CLOCK"].iloc[-1] / 1e9
    assert used_s > 0.28 and counted_s == pytest.approx(used_s, abs=0.1)
    table = aligned(tmp_path / "r.h5")[0]
    assert total(table, "cpu_busy [s/s]") > 0.7 * used_s
    assert 0 < table["memory_used [B]"].max() < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def test_node_counters_are_summed_over_cpus(tmp_path):
    needs("counters", "--counters", "node")
    record(tmp_path / "r.h5", "--counters", "node", "--events", "perf::CPU-CLOCK", "sleep", "0.5")
    rates = aligned(tmp_path / "r.h5")[0]["node.perf::CPU-CLOCK [s/s]"]
    assert rates.median() == pytest.approx(os.cpu_count(), rel=0.1)
    assert "no CPU event 'PAPI_NONSUCH'" in record(tmp_path / "x.h5", "--events=PAPI_NONSUCH", "true", status=2).stderr


@pytest.mark.parametrize(
    ("sensor", "metric", "statistic", "field", "factor"),
    [
        ("disk", "disk_read", "/sys/block/{}/stat", 2, 512),
        ("disk", "disk_written", "/sys/block/{}/stat", 6, 512),
        ("network", "network_received", "/sys/class/net/{}/statistics/rx_bytes", 0, 1),
        ("network", "network_sent", "/sys/class/net/{}/statistics/tx_bytes", 0, 1),
    ],
)
def test_procfs_agrees_with_sysfs(tmp_path, sensor, metric, statistic, field, factor):
    needs(sensor)

    def count(path):
        return int(Path(path).read_text().split()[field]) * factor

    before = {path: count(path) for path in glob(statistic.format("*"))}
    record(tmp_path / "r.h5", "true", sensors=sensor)
    found = raw(tmp_path / "r.h5", sensor).filter(like=metric).iloc[0]
    assert len(found) > 0 and not any(name.startswith(("lo.", "loop")) for name in found.index)
    for name, value in found.items():
        path = statistic.format(name.removesuffix("." + metric))
        assert before[path] <= value <= count(path)


def test_nvml_and_gpm(tmp_path):
    done = record(tmp_path / "r.h5", "--time", "1.03s", sensors="nvml,gpm", env=fake_nvml(tmp_path))
    assert "gaps" not in done.stderr
    table = aligned(tmp_path / "r.h5")[0].median(numeric_only=True)
    expected = {
        "power.draw [W]": 400,
        "gpu0.power.draw.instant [W]": 310,
        "gpu0.power.energy [W]": 300,
        "temperature.gpu [degC]": 60,
        "gpu0.clocks.current.sm [MHz]": 1980,
        "gpu0.clocks.current.memory [MHz]": 2619,
        "gpu1.pstate": 8,
        "gpu0.utilization.gpu [%]": 90,
        "gpu0.utilization.memory [%]": 20,
        "gpu0.activity.sm [%]": 2,
        "gpu0.activity.fp32 [%]": 12,
        "gpu0.pcie.sent [B/s]": 20 * 2**20,
    }
    assert table[list(expected)].to_dict() == pytest.approx(expected, rel=0.02)
    assert "gpu1.power.energy [W]" not in table and "gpu1.activity.sm [%]" not in table


def test_a_lost_gpu_leaves_a_gap_in_the_sum(tmp_path):
    done = record(tmp_path / "r.h5", "--time", "1.5s", sensors="nvml", env=fake_nvml(tmp_path, "lost"))
    assert done.stderr.count("gpu1.power.draw: GPU is lost") == 1
    table = aligned(tmp_path / "r.h5")[0]
    assert np.allclose(table["gpu0.power.draw [W]"], 300)
    assert np.allclose(table["power.draw [W]"].dropna(), 400) and np.isnan(table["power.draw [W]"].iloc[-1])


def test_stuck_and_slow_sensors_stall_neither_the_others_nor_the_exit(tmp_path):
    meters = ["--meter", "slow=sleep 0.3; echo 5", "--meter", "stuck=sleep 600"]
    done = record(tmp_path / "r.h5", *meters, "sleep", "2", sensors="nvml,cpu", env=fake_nvml(tmp_path, "hang"))
    assert "nvml: no answer" in done.stderr and "skips turns" in done.stderr and "exit within 5 s" in done.stderr
    assert len(raw(tmp_path / "r.h5", "cpu")) >= 18
    assert 3 <= len(raw(tmp_path / "r.h5", "meter1")) <= 9


def test_a_meters_password_is_neither_shown_nor_stored(tmp_path):
    meters = ["good=echo 230 W # s3cret", "fails=echo s3cret >&2; exit 3", "talks=echo s3cret", "total[Wh]=echo 2"]
    done = record(tmp_path / "r.h5", *(f"--meter={meter}" for meter in meters), "sleep", "0.3")
    assert "fails: the command failed with status 3" in done.stderr and "talks: the command printed no" in done.stderr
    described = run("inspect", tmp_path / "r.h5").stdout
    assert "s3cret" not in done.stderr + done.stdout + described and b"s3cret" not in (tmp_path / "r.h5").read_bytes()
    assert "cumulative" in described and "7200" in described
    assert np.allclose(aligned(tmp_path / "r.h5")[0]["good [W]"], 230)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def daemon(name):
    found = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    return found or pytest.skip(f"{name} is not installed; ./bootstrap.sh test installs it")


@pytest.fixture(scope="module")
def pdu(tmp_path_factory):
    """Debian's snmpd, serving a Raritan PDU's OIDs."""
    folder, address = tmp_path_factory.mktemp("snmpd"), f"127.0.0.1:{free_port()}"
    needs_build_with("net-snmp", "--sensors", "none", "--pdu", address)
    values = {"5.2.3.1.4.1.1.5": 24215, "3.3.4.1.7.1.1.5": 2, "5.2.3.1.4.1.1.8": 1000, "3.3.4.1.7.1.1.8": 0}
    for outlet, watts, available in [(3, 100, 1), (4, 50, 1), (5, 0, 2)]:
        values |= {f"5.4.3.1.4.1.{outlet}.5": watts, f"3.5.4.1.7.1.{outlet}.5": 0, f"5.4.3.1.2.1.{outlet}.5": available}
    lines = [
        f"agentaddress udp:{address}",
        f"rocommunity {COMMUNITY} 127.0.0.1",
        f"createUser reader SHA {PASSPHRASE} AES {PASSPHRASE}",
        "rouser reader priv",
        'override .1.3.6.1.4.1.8072.9999.1.0 octet_str "12.5"',
        *(f"override {RARITAN}.{oid} uinteger {value}" for oid, value in values.items()),
    ]
    (folder / "conf").write_text("\n".join(lines) + "\n")
    log, env = folder / "log", {"MIBS": "", "SNMP_PERSISTENT_DIR": str(folder / "state")}
    with background(daemon("snmpd"), "-f", "-C", "-c", folder / "conf", "-I", "-smux", "-Lf", log, env=env):
        wait_until(lambda: log.exists() and "NET-SNMP version" in log.read_text())
        yield address


def test_a_raritan_inlet_and_no_leak_of_the_community(tmp_path, pdu):
    done = record(tmp_path / "r.h5", "--pdu", pdu, "env", env={"EVOWATT_SNMP_COMMUNITY": COMMUNITY})
    assert done.stderr == "" and COMMUNITY not in done.stdout
    assert COMMUNITY.encode() not in (tmp_path / "r.h5").read_bytes()
    assert raw(tmp_path / "r.h5", "pdu").iloc[0, 2:].to_dict() == pytest.approx(
        {"inlet1.activePower": 242.15, "inlet1.activeEnergy": 1000}
    )


def test_outlets_add_up_and_any_oid_can_be_read_over_snmpv3(tmp_path, pdu):
    settings = "defSecurityName reader\ndefSecurityLevel authPriv\ndefAuthType SHA\ndefPrivType AES\ndefPassphrase "
    write_tree(tmp_path, {"snmp.conf": settings + PASSPHRASE})
    oids = ["--oid", "rack[kW]=.1.3.6.1.4.1.8072.9999.1.0*0.1", "--oid", "typo=.1.3.6.1.4.1.8072.9999.7.0"]
    options = ["--pdu", pdu, "--outlet", "3,4,5", *oids, "--time", "1.2s"]
    done = record(tmp_path / "r.h5", *options, period="1s", env={"SNMPCONFPATH": str(tmp_path)})
    assert "gives no number for typo" in done.stderr
    table = aligned(tmp_path / "r.h5")[0]
    assert np.allclose(table[["activePower [W]", "rack [W]"]], [150, 1250])
    assert "outlet5.activePower [W]" not in table


def test_a_wrong_community_gives_a_message_and_none_is_guessed(tmp_path, pdu):
    text = listing("--sensors", "cpu", "--pdu", pdu, env=os.environ | {"EVOWATT_SNMP_COMMUNITY": "wr0ng"})
    assert "no answer; check the address and the credentials" in text and "wr0ng" not in text
    done = record(tmp_path / "r.h5", "--pdu", pdu, "true", env={"SNMPCONFPATH": str(tmp_path)}, status=2)
    assert "EVOWATT_SNMP_COMMUNITY" in done.stderr and not (tmp_path / "r.h5").exists()


def test_gmond_with_a_metric_that_appears_later(tmp_path):
    port, conf = free_port(), tmp_path / "gmond.conf"
    conf.write_text(f"""
        globals {{ daemonize = no setuid = no }}
        cluster {{ name = "test" }}
        udp_send_channel {{ host = 127.0.0.1 port = {port} }}
        udp_recv_channel {{ bind = 127.0.0.1 port = {port} }}
        tcp_accept_channel {{ bind = 127.0.0.1 port = {port} }}
    """)
    options = ["--ganglia", f"127.0.0.1:{port}"]
    assert "Connection refused" in listing("--sensors", "none", *options)

    def publish(host, name, value):
        return f"gmetric -c {conf} -S 127.0.0.{host}:node{host} -n {name} -v {value} -t float -u W"

    def heard():
        subprocess.run(f"{publish(1, 'watts', 412)}; {publish(2, 'watts', 100)}", shell=True, check=True)
        return "and 1 more" in listing("--sensors", "none", *options)

    with background(daemon("gmond"), "-f", "-c", conf):
        wait_until(heard)
        record(tmp_path / "r.h5", *options, "--", "sh", "-c", publish(1, "fan", 7) + "; sleep 1.2", period="1s")
    fan = raw(tmp_path / "r.h5", "ganglia")["node1.ganglia.fan"]
    assert np.isnan(fan.iloc[0]) and fan.iloc[-1] == 7
    assert np.allclose(aligned(tmp_path / "r.h5")[0]["ganglia.watts [W]"], 512)
