#include "search/settings.h"

#include "fit/gram.h"
#include "search/presets.h"

#define TEXT(field, shown) shown, SETTING_TEXT, offsetof(settings, field), NULL, 0, 0
#define PATH(field, shown) shown, SETTING_PATH, offsetof(settings, field), NULL, 0, 0
#define NAMES(field) "A,B", SETTING_NAMES, offsetof(settings, field), NULL, 0, 0
#define FLAG(field) NULL, SETTING_FLAG, offsetof(settings, field), NULL, 0, 0
#define CHOICE(field, choices, fallback)                                                           \
    choices, SETTING_CHOICE, offsetof(settings, field), fallback, 0, 0
#define COUNT(field, fallback, least, most)                                                        \
    "N", SETTING_COUNT, offsetof(settings, field), fallback, least, most
#define NUMBER(field, fallback, least, most)                                                       \
    "X", SETTING_NUMBER, offsetof(settings, field), fallback, least, most
#define DURATION(field, fallback)                                                                  \
    "TIME", SETTING_DURATION, offsetof(settings, field), fallback, 1e-3, 1e9

enum {
    RUN = SETTING_OF_RUN,
    JOB = SETTING_OF_WHOLE_JOB,
    GE = SETTING_FOR_GE,
    GE_PAPER = SETTING_FOR_GE_PAPER,
    ANY_GE = GE | GE_PAPER,
    NN = SETTING_FOR_NN,
    NN_PAPER = SETTING_FOR_NN_PAPER,
};

/* The method and the preset come first, since the other defaults depend on them. */
/* clang-format off */
const setting settings_table[] = {
    {"method", CHOICE(method, "ge|nn|grey", "ge"), 0, "Search",
     "what to evolve: a formula, a neural network, or a formula and a network for what it misses"},
    {"preset", CHOICE(preset, "default|paper", "default"), 0, "Search",
     "our design, or the method just as its paper has it"},
    {"fitness", CHOICE(fitness, "rmse|rmsd|mse|cv|mae|relative", "rmse"), 0, "Search",
     "the error to minimise; the first four rank models alike"},
    {"time", DURATION(time_s, NULL), RUN | JOB, "Search",
     "how long to search, such as 10s or 150h; 30s unless generations are given"},
    {"generations", COUNT(generations, NULL, 1, 1e15), RUN, "Search",
     "stop after this many; a list gives one number for each stage"},
    {"patience", DURATION(patience_s, NULL), RUN, "Search",
     "stop when the best error has not fallen by 0.1% for this long"},
    {"seed", COUNT(seed, "1", 0, 9e15), 0, "Search",
     "seeds the search"},
    {"population", COUNT(ge.population, "16", 2, 100000), 0, "Search",
     "individuals on each island; for nn's paper, on all together"},
    {"max-rows", COUNT(most_rows, "250000", 100, 1e12), 0, "Search",
     "the most training rows that the search learns from; errors are still of all rows"},
    {"sample-rows", COUNT(ge.sample_rows, "8192", 0, 1e12), GE | NN, "Search",
     "the most rows that one round of the search draws from those; 0 for all of them"},

    {"table", PATH(table, "FILE"), RUN, "Data",
     "the training table, CSV or HDF5"},
    {"target", TEXT(target, "COLUMN"), 0, "Data",
     "the column to predict"},
    {"inputs", NAMES(inputs), 0, "Data",
     "the columns to predict from; otherwise the columns of numbers, but for times, other meters and those with many gaps"},
    {"exclude", NAMES(exclude), 0, "Data",
     "columns that are not inputs"},
    {"group", TEXT(group, "COLUMN"), 0, "Data",
     "the column that names each row's workload; otherwise 'workload', if there is one"},
    {"row-weights", TEXT(row_weights, "COLUMN"), 0, "Data",
     "the column that says how much each row counts"},
    {"holdout", NUMBER(holdout, "0.3", 0, 0.9), 0, "Data",
     "the share of workloads that is kept out of the search, to report the error on"},
    {"split-seed", COUNT(split_seed, "1", 0, 9e15), 0, "Data",
     "seeds the choice of held-out workloads and folds"},

    {"out", PATH(out, "DIR"), RUN | JOB, "Result",
     "the folder for the model and its records"},
    {"overwrite", FLAG(overwrite), RUN | JOB, "Result",
     "replace what an earlier search left in that folder"},
    {"checkpoint-every", DURATION(checkpoint_every_s, "10m"), RUN | JOB, "Result",
     "how often to save the search and its best model so far"},
    {"pick", COUNT(pick, NULL, 1, 1e6), RUN | JOB, "Result",
     "take this point of front.csv as the model"},
    {"refit", FLAG(refit), RUN | JOB, "Result",
     "at the end, fit the model's weights again on all rows, the held-out ones too"},

    {"rising", NAMES(rising), ANY_GE | NN, "Knowledge",
     "inputs with which the target may only rise"},
    {"falling", NAMES(falling), ANY_GE | NN, "Knowledge",
     "inputs with which the target may only fall"},
    {"floor", NUMBER(floor, NULL, -1e300, 1e300), 0, "Knowledge",
     "the least that the model may predict"},
    {"require", NAMES(require), ANY_GE, "Knowledge",
     "inputs that the model must use"},
    {"require-stages", FLAG(require_stages), ANY_GE, "Knowledge",
     "the last stage must use the models of all earlier stages"},
    {"max-inputs", COUNT(ge.most_inputs, NULL, 1, MODEL_MOST_VARIABLES), ANY_GE, "Knowledge",
     "the most inputs that the model may use"},

    {"islands", COUNT(islands, NULL, 1, 65536), JOB, "Islands",
     "the number of subpopulations; otherwise 8 (nn: one for each species), or one for each rank if that is more"},
    {"threads", COUNT(threads, NULL, 1, 4096), RUN | JOB, "Islands",
     "threads in each rank; otherwise OMP_NUM_THREADS, or the rank's share of the cores"},
    {"topology", CHOICE(topology, "ring|random|none", "random"), ANY_GE, "Islands",
     "where migrants go: to the next island, to a seeded random one, or nowhere"},
    {"migration-interval", COUNT(migration_interval, "10", 1, 1e6), ANY_GE | NN, "Islands",
     "generations between exchanges"},
    {"migrants", COUNT(ge.migrants, "1", 0, 1000), ANY_GE | NN, "Islands",
     "individuals that an island sends at each exchange"},
    {"kernel", TEXT(kernel, "NAME"), RUN | JOB, "Islands",
     "baseline, avx2 or avx512; otherwise the best that all ranks can run"},

    {"grammar", "FILE|NAME", SETTING_PATH, offsetof(settings, grammar), "power", 0, 0, RUN | ANY_GE,
     "Grammatical evolution", "a BNF file, or the built-in power, paper or figure1"},
    {"tournament", COUNT(ge.tournament, "2", 1, 1000), ANY_GE, "Grammatical evolution",
     "entrants in each selection"},
    {"terms", COUNT(ge.terms, NULL, 1, MOST_TERMS), ANY_GE, "Grammatical evolution",
     "the most terms in the sum; otherwise 12 for the power grammar and 1 for any other"},
    {"weights", CHOICE(ge.weights, "fitted|none", "fitted"), ANY_GE, "Grammatical evolution",
     "whether the sum gets an intercept and a weight for each term"},

    {"codons", COUNT(ge.codons, "100", 2, 10000), GE_PAPER, "The GE paper's preset",
     "the length of a chromosome"},
    {"codon-bits", COUNT(ge.codon_bits, "8", 1, 32), GE_PAPER, "The GE paper's preset",
     "the size of a codon"},
    {"wraps", COUNT(ge.wraps, "3", 0, 100), GE_PAPER, "The GE paper's preset",
     "how often the mapping may start the chromosome again"},
    {"crossover", NUMBER(ge.crossover, "0.9", 0, 1), GE_PAPER, "The GE paper's preset",
     "the probability of one-point crossover"},
    {"mutation", NUMBER(ge.mutation, NULL, 0, 1), GE_PAPER, "The GE paper's preset",
     "the probability that a codon is drawn anew; otherwise 1 / length"},
    {"elites", COUNT(ge.elites, "1", 0, 100000), GE_PAPER, "The GE paper's preset",
     "the best individuals that survive unchanged"},

    {"hidden-nodes", COUNT(nn.hidden_nodes, "20", 1, KERNEL_MOST_NODES), NN | NN_PAPER,
     "Neural networks", "the most hidden nodes, and so the number of species"},

    {"speciation", CHOICE(nn.speciation, "off|on", "on"), NN_PAPER, "The NN paper's preset",
     "whether networks compete and mate only with those of their own size"},
    {"replacement", NUMBER(nn.kill_share, "0.05", 0, 0.5), NN_PAPER, "The NN paper's preset",
     "the share of the weakest that the fittest replace (kill_percentage); 0 for none"},
    {"intra-crossover", NUMBER(nn.intra_crossover, "0.9", 0, 1), NN_PAPER, "The NN paper's preset",
     "the probability of crossover within a species (xo_rate_intra)"},
    {"inter-crossover", NUMBER(nn.inter_crossover, "0.01", 0, 1), NN_PAPER, "The NN paper's preset",
     "the probability of crossover between any two networks (xo_rate_inter)"},
    {"weight-mutation", NUMBER(nn.weight_mutation, "0.015", 0, 1), NN_PAPER,
     "The NN paper's preset", "the probability that a weight moves (mu_rate_wt)"},
    {"weight-range", NUMBER(nn.weight_range, "0.5", 0, 1000), NN_PAPER, "The NN paper's preset",
     "how far it may move, either way (mu_range_wt)"},
    {"weight-cap", NUMBER(nn.weight_cap, "1", 0.001, 1000), NN_PAPER, "The NN paper's preset",
     "the largest size of a mutated weight (mu_wt_cap)"},
    {"connection-mutation", NUMBER(nn.connection_mutation, "0.01", 0, 1), NN_PAPER,
     "The NN paper's preset", "the probability that a connection is enabled (mu_rate_conn)"},
    {"mutation-per", CHOICE(nn.mutation_unit, "gene|individual", "gene"), NN_PAPER,
     "The NN paper's preset", "what the two mutation rates are the chance of"},
    {"stop-fitness", NUMBER(nn.stop_fitness, "0.99", 0.5, 1), NN_PAPER, "The NN paper's preset",
     "stop when a network's 1 / (1 + MSE) is above this; 1 never stops"},
    {0},
};

const preset_default preset_defaults[] = {
    {METHOD_GE, PRESET_PAPER, "grammar", "paper"},
    {METHOD_GE, PRESET_PAPER, "population", "200"},
    {METHOD_GE, PRESET_PAPER, "weights", "none"},
    {METHOD_GE, PRESET_PAPER, "topology", "ring"},
    {METHOD_GE, PRESET_PAPER, "require-stages", "true"},
    {METHOD_NN, PRESET_DEFAULT, "population", "4"},
    {METHOD_NN, PRESET_DEFAULT, "sample-rows", "4096"},
    {METHOD_NN, PRESET_DEFAULT, "migration-interval", "2"},
    {METHOD_NN, PRESET_PAPER, "population", "100"},
    {METHOD_NN, PRESET_PAPER, "generations", "100"},
    {METHOD_NN, PRESET_PAPER, "migration-interval", "1"},
    {METHOD_GREY, PRESET_DEFAULT, "population", "4"},
    {METHOD_GREY, PRESET_DEFAULT, "sample-rows", "4096"},
    {METHOD_GREY, PRESET_DEFAULT, "migration-interval", "2"},
    {METHOD_GREY, PRESET_DEFAULT, "hidden-nodes", "8"},
    {0},
};
/* clang-format on */
