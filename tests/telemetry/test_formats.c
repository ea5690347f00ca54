/* Every text format on a small log of our own, mostly in forms that the real samples lack. */
#include "support.h"

#include "base/random.h"
#include "telemetry/formats/format.h"

typedef struct {
    const char *format, *text, *series, *unit;
    series_kind kind;
    size_t count;
    double last_value, last_time;
} example;

/* 2024-03-14 10:00:00 UTC */
#define T0 1710410400.0

static const example examples[] = {
    {"nvidia-smi",
     "timestamp, name, power.draw [W]\n2024/03/14 10:00:00.000, A, 50.00 W\n2024/03/14 "
     "10:00:00.010, A, 70.00 W\n"
     "2024/03/14 10:00:01.000, A, 51.00 W\n2024/03/14 10:00:01.012, A, [Not Supported]\n2024/03/14 "
     "10:00:02.000, A, 52.00 W\n"
     "2024/03/14 10:00:02.011, A, 72.00 W\n",
     "gpu1.power.draw", "W", SERIES_GAUGE, 3, 72, T0 + 2.011},
    {"nvidia-smi", "uuid, pstate\nGPU-a, P0\nGPU-b, P8\nGPU-a, P0\nGPU-b, P12\n", "gpu1.pstate",
     NULL, SERIES_STATE, 2, 12, 1},
    {"nvidia-smi-dmon",
     "#Time gpu pwr fb\n#HH:MM:SS Idx W MB\n23:59:59 0 40 2\n#Time gpu pwr fb\n#HH:MM:SS Idx W "
     "MB\n00:00:00 0 - 3\n",
     "gpu0.fb", "B", SERIES_GAUGE, 2, 3 << 20, 86400},
    {"nvprof",
     "==1== Profiling result:\n\"Start\",\"Duration\",\"Grid X\",\"Grid Y\",\"Grid Z\",\"Block "
     "X\",\"Block Y\",\"Block Z\",\"Device\",\"Name\"\n"
     "ms,us,,,,,,,,\n1.0,500,2,1,1,32,1,1,\"K (1)\",\"f(int, int) [7]\"\n",
     "gpu1.threads", NULL, SERIES_AMOUNT, 1, 64, 0.0015},
    {"nvprof",
     "\"Device\",\"Context\",\"Stream\",\"Kernel\",\"dram_read_throughput\"\n,,,,MB/s\n\"K "
     "(0)\",\"1\",\"7\",\"f\",2.5\n",
     "gpu0.dram_read_throughput", "B/s", SERIES_MEAN, 1, 2.5 * (1 << 20), 0},
    {"perf-stat-csv",
     "     1.000000000,S0-D0-C1,2,7,,cpu/event=0x3c,umask=0/,1000,100.00,,\n     "
     "1.000000000,,,,,0.5,stalls per insn\n"
     "     2.000000000,S0-D0-C1,2,<not counted>,,cpu/event=0x3c,umask=0/,0,0.00,,\n",
     "S0-D0-C1.cpu/event=0x3c,umask=0/", NULL, SERIES_AMOUNT, 2, NAN, 2},
    {"perf-stat-csv", "     1.000000000,5,,cycles,9,50.00\n     1.000000000,6,,cycles,9,50.00\n",
     "cycles", NULL, SERIES_AMOUNT, 1, 5, 1},
    {"perf-stat-csv", "12.50,Joules,power/energy-pkg/,1001,100.00,,\n", "power/energy-pkg/", "J",
     SERIES_AMOUNT, 1, 12.5, 0},
    {"perf-stat",
     "#           time             counts unit events\n     1.000100000           1,234.50 Joules "
     "power/energy-pkg/\n"
     "     2.000200000           1,000.25 Joules power/energy-pkg/\n",
     "power/energy-pkg/", "J", SERIES_AMOUNT, 2, 1000.25, 2.0002},
    {"perf-stat",
     " Performance counter stats for 'ls' (5 runs):\n\n   1.234.567      cycles:u   # 1,2 GHz  ( "
     "+-  1,00% )\n\n"
     "   5,483 +- 0,198 seconds time elapsed\n\n  0,001000000 seconds user\n",
     "cycles:u", NULL, SERIES_AMOUNT, 1, 1234567, 5.483},
    {"turbostat",
     "Time_Of_Day_Seconds\tBusy%\tPkg_J\n1710410400.0\t1.5\t100\n1710410405.0\t2.5\t120\n", "Pkg_J",
     "J", SERIES_AMOUNT, 2, 120, T0 + 5},
    {"turbostat", "10.5 sec\nCore\tCPU\tAvg_MHz\tPkgWatt\n-\t-\t30\t9.5\n0\t0\t20\t9.5\n0\t1\t40\n",
     "PkgWatt", "W", SERIES_MEAN, 1, 9.5, 10.5},
    {"turbostat", "PkgWatt\n30\n10\n20\nPkgWatt\n34\n12\n22\n", "PkgWatt", "W", SERIES_MEAN, 2, 34,
     1},
    {"likwid",
     "# HWThreads: 0|4\n# GID|MetricsCount|CpuCount|Total runtime [s]|CPI|Energy "
     "[J]\nhello\n1,2,2,0.5,-,1,3,4\n1,2,2,1.0,inf,1,5,6\n",
     "cpu4.Energy", "J", SERIES_AMOUNT, 2, 6, 1},
    {"lm-sensors",
     "Thu Mar 14 10:00:00 UTC 2024\ncoretemp-isa-0000\nAdapter: ISA adapter\nCore 0:\n  "
     "temp2_input: 41.000\n  temp2_max: 80.000\n\n"
     "Thu 14 Mar 2024 10:00:02 AM UTC\ncoretemp-isa-0000\nCore 0:\n  temp2_input: 43.000\n",
     "coretemp-isa-0000.Core 0", "degC", SERIES_GAUGE, 2, 43, T0 + 2},
    {"ipmitool",
     "Temp | 30 degrees C | ok\nTemp | 31 degrees C | ok\nFan | 10 RPM | ok\nPS | 0x01 | ok\n"
     "Temp | 32 degrees C | ok\nTemp | 33 degrees C | ok\nFan | no reading | ns\nPS | 0x01 | ok\n",
     "Temp_2", "degC", SERIES_GAUGE, 2, 33, 1},
    {"ipmitool", "1710410400\nPwr | 77h | ok | 7.1 | 154 Watts\n", "Pwr", "W", SERIES_GAUGE, 1, 154,
     T0},
    {"ipmitool", "Pwr | 154.000 | Watts | ok | na | na | na | 896.000 | 980.000 | na\n", "Pwr", "W",
     SERIES_GAUGE, 1, 154, 0},
    {"ipmitool",
     "    Instantaneous power reading:   220 Watts\n    IPMI timestamp:   Thu Mar 14 10:00:00 "
     "2024\n"
     "    Power reading state is:   activated\n",
     "power", "W", SERIES_GAUGE, 1, 220, T0},
    {"raritan-snmp",
     "2024-03-14T10:00:00Z\nPDU2-MIB::measurementsInletSensorValue.1.1.activeEnergy = Gauge32: "
     "10\n2024-03-14T10:00:30Z\n"
     "PDU2-MIB::measurementsInletSensorValue.1.1.activeEnergy = Gauge32: "
     "25\niso.3.6.1.4.1.13742.6.3.3.4.1.7.1.1.8 = Gauge32: 1\n",
     "inlet1.activeEnergy", "J", SERIES_CUMULATIVE, 2, 2.5 * 3600, T0 + 30},
    {"ganglia-xml",
     "<GANGLIA_XML VERSION=\"3\"><CLUSTER LOCALTIME=\"1710410400\"><HOST NAME=\"n1\" TN=\"1\">\n"
     "<METRIC NAME=\"mem_free\" VAL=\"2\" UNITS=\"KB\" TN=\"3\" "
     "TMAX=\"60\"/></HOST></CLUSTER></GANGLIA_XML>\nnoise\n"
     "<GANGLIA_XML VERSION=\"3\"><CLUSTER LOCALTIME=\"1710410415\"><HOST NAME=\"n1\" TN=\"1\">\n"
     "<METRIC NAME=\"mem_free\" VAL=\"2\" UNITS=\"KB\" TN=\"17\" "
     "TMAX=\"60\"/></HOST></CLUSTER></GANGLIA_XML>\n",
     "n1.mem_free", "B", SERIES_GAUGE, 1, 2048, T0 - 3},
    {"ganglia-csv", "Timestamp,load \n2024-03-14T11:00:00+01:00,2\n2024-03-14T11:00:15+01:00,0\n",
     "load", NULL, SERIES_MEAN, 2, NAN, T0 + 15},
    {"prometheus",
     "{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[{\"metric\":{\"__"
     "name__\":\"ipmi_watts\",\"host\":\"a\"},"
     "\"values\":[[1710410400,\"NaN\"],[1710410415.5,\"90\"]]},{\"metric\":{\"__name__\":\"ipmi_"
     "watts\",\"host\":\"b\"},\"values\":[]}]}}",
     "host_a.ipmi_watts", "W", SERIES_GAUGE, 2, 90, T0 + 15.5},
    {"hadoop-history",
     "Avro-Json\n{}\n{\"type\":\"JOB_FINISHED\",\"event\":{\"e\":{\"jobid\":\"job_1\","
     "\"finishTime\":5,\"finishedReduces\":0,"
     "\"totalCounters\":{\"groups\":[{\"counts\":[{\"name\":\"FILE_BYTES_READ\",\"value\":9}]}]}}}}"
     "\n",
     "reduce.FILE_BYTES_READ", "B", SERIES_AMOUNT, 1, 0, 0},
    {"hadoop-rest",
     "{\"job\":{\"id\":\"job_1\",\"startTime\":1710410400000,\"finishTime\":1710410402500}}\n{"
     "\"jobCounters\":{\"id\":\"job_1\"}}",
     "duration", "s", SERIES_AMOUNT, 1, 2.5, 0},
    {"hadoop-client",
     "2024-03-14 10:00:00,250 INFO mapreduce.Job: Running job: job_1\n2024-03-14 10:01:00,750 INFO "
     "mapreduce.Job: Job job_1 completed successfully\n"
     "2024-03-14 10:01:01,000 INFO mapreduce.Job: Counters: 1\n\t\tHDFS: Number of bytes read=5\n",
     "duration", "s", SERIES_AMOUNT, 1, 60.5, 0},
    {"sacct", "JobID|Elapsed|MaxRSS|\n7|1-00:00:01||\n7.batch|00:01|2K|\n7.0|00:01|1K|\n", "MaxRSS",
     "B", SERIES_AMOUNT, 1, 2048, 0},
    {"sacct", "JobID    Elapsed \n----- ---------- \n7     1-00:00:01 \n", "Elapsed", "s",
     SERIES_AMOUNT, 1, 86401, 0},
    {"sh5util",
     "Step,Node,ElapsedTime,EpochTime,Power\n0,n1,0,1710410400,200\n0,n1,0,1710410400,210\n",
     "n1.Power", "W", SERIES_GAUGE, 1, 205, T0},
    {"ptdaemon", "Time,03-14-2024 10:00:00.500,Watts,-1.000000,Volts,230.0,Mark,a,Ch1,Watts,5.0\n",
     "Ch1.Watts", "W", SERIES_GAUGE, 1, 5, T0 + 0.5},
    {"wattsup", "#d,-,4,455,1203,370,0;\r\n#d,-,4,45\n", "watts", "W", SERIES_GAUGE, 1, 45.5, 0},
    {"shell-loop", "reading energy_uj\n2024-03-14T11:00:00,250000000+01:00, 3000000\n", "energy_uj",
     "J", SERIES_CUMULATIVE, 1, 3, T0 + 0.25},
    {"delimited",
     "Meter 3\n\nDate;Time;Power (kW)\n14.03.2024;10:00:00;0,25\n14.03.2024;10:00:01;0,5\n",
     "Power", "W", SERIES_GAUGE, 2, 500, T0 + 1},
    {"delimited",
     "when,load\n03/12/2024 10:00:00 AM,45%\n03/13/2024 10:00:00 AM,46%\n03/14/2024 10:00:00 "
     "AM,47%\n",
     "load", "%", SERIES_GAUGE, 3, 47, T0},
    {"delimited",
     "timestamp,host,watts\n1710410400000,a,1\n1710410400000,b,2\n1710410401000,a,3\n1710410401000,"
     "b,4\n",
     "a.watts", "W", SERIES_GAUGE, 2, 3, T0 + 1},
    {"delimited", "time_ms energy_wh\n0 5\n500 6\n1000 8\n", "energy_wh", "J", SERIES_CUMULATIVE, 3,
     8 * 3600, 1},
    {"delimited", "t,energy [J]\n1,5\n2,4\n3,6\n4,3\n5,5\n6,4\n", "energy", "J", SERIES_AMOUNT, 6,
     4, 6},
    {"delimited", "time,p_w\n1710410402,3\n1710410401,2\n1710410400,-999\n", "p_w", "W",
     SERIES_GAUGE, 3, 3, T0 + 2},
};

static telemetry_log *read_in(const char *zone, const char *text, GError **error)
{
    static log_options options;
    g_autoptr(GTimeZone) parsed = options.zone = g_time_zone_new_identifier(zone);
    return log_read(scratch_file("log.txt", text), &options, error);
}

static void each_format_is_recognised_and_read(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(examples); i++) {
        const example *wanted = &examples[i / 2];
        g_autoptr(GString) text = g_string_new(wanted->text);
        if (i % 2)
            g_string_replace(g_string_prepend(text, "\xEF\xBB\xBF"), "\n", "\r\n", 0);
        g_autoptr(GError) error = NULL;
        g_autoptr(telemetry_log) log = read_in("UTC", text->str, &error);
        const series *found = log ? log_find(log, wanted->series) : NULL;
        double value = found && found->count ? found->values[found->count - 1] : INFINITY;
        if (!found || !g_str_equal(log->format, wanted->format) ||
            g_strcmp0(found->unit, wanted->unit) != 0 || found->kind != wanted->kind ||
            found->count != wanted->count ||
            !(isnan(wanted->last_value) ? isnan(value) : fabs(value - wanted->last_value) < 1e-9) ||
            fabs(found->timeline->at[found->count - 1].end - wanted->last_time) > 1e-6)
            fail_msg("example %zu (%s) as %s: %s, last value %g", i / 2, wanted->series,
                     log ? log->format : error->message, found ? "found" : "absent", value);
    }
}

/* Under the sanitizers, this finds readers that trust a line's shape. */
static void damaged_logs_are_read_or_refused(G_GNUC_UNUSED void **state)
{
    random_stream random = random_open((random_key){.seed = 5});
    for (size_t i = 0; i < 25 * G_N_ELEMENTS(examples); i++) {
        const example *original = &examples[i % G_N_ELEMENTS(examples)];
        g_autoptr(GString) text = g_string_new(original->text);
        for (int edits = 0; edits < 2; edits++) {
            uint32_t at = random_below(&random, (uint32_t)text->len);
            g_string_erase(text, at, random_below(&random, MIN(12, (uint32_t)text->len - at)));
            g_string_insert_c(text, at, ",\n\"|\t 9-\xFF"[random_below(&random, 9)]);
        }
        log_options options = {.format = original->format};
        g_autoptr(GError) error = NULL;
        g_autoptr(telemetry_log) log =
            log_read(scratch_file("log.txt", text->str), &options, &error);
        assert_true(log ? !error && log->series->len : error->code == ERROR_INPUT);
    }
}

static void unclear_logs_are_refused(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"Dear all,\nthe meter is broken.\n", "not a log of a known format"},
        {"cycles,power\n5,1\n3,2\n9,3\n", "it starts 'cycles,power'"},
        {"time,p\n01/02/2024 10:00,1\n01/02/2024 10:01,2\n",
         "'01/02/2024 10:00' may have the day or the month first"},
        {"time,p\n0,1\n1,1\n2,1\n3,1\n4,1\n5,1\n0,2\n1,2\n", "the time starts again after 6 rows"},
        {"time,p\n45365.41667,1\n45365.41668,2\n",
         "'45365.41667' looks like a spreadsheet's count of days"},
        {"Avro-Binary\n{}\n", "log.txt:1: this job history is binary"},
        {"{\"job\": {\n\"id\": }}", "log.txt:2: not valid JSON"},
        {"==PROF== Connected\n==ERROR== no permission\n",
         "log.txt:2: the profiler failed: ==ERROR== no permission"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(read_in("UTC", cases[i][0], &error));
        assert_refused(&error, cases[i][1]);
    }
}

static void local_times_run_on_through_daylight_saving(G_GNUC_UNUSED void **state)
{
    const char *days[] = {
        "time,p\n2024-10-27 01:40,1\n2024-10-27 02:10,1\n2024-10-27 02:40,1\n2024-10-27 02:10,1\n"
        "2024-10-27 02:40,1\n2024-10-27 03:10,1\n",
        "time,p\n2024-03-31 01:10,1\n2024-03-31 01:40,1\n2024-03-31 03:10,1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(days); i++) {
        g_autoptr(telemetry_log) log = read_in("CET-1CEST,M3.5.0,M10.5.0/3", days[i], NULL);
        const series *only = log->series->pdata[0];
        assert_true(only->count == (i ? 3 : 6) && only->period_s == 1800 &&
                    only->longest_step_s == 1800);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_recognised_and_read),
        cmocka_unit_test(damaged_logs_are_read_or_refused),
        cmocka_unit_test(unclear_logs_are_refused),
        cmocka_unit_test(local_times_run_on_through_daylight_saving)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
