/* The parts of a report. Each appends to the page, or does nothing where it has nothing to show. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/plot.h"
#include "report/run.h"

/* answer.c */
void show_formula(GString *page, const model *whole);
void show_scores(GString *page, const fit_stage *stage);

/* Typesets `text`, a formula of the stage's inputs and the model's steps. */
void show_expression(GString *page, const fit_stage *stage, const char *text);

/* errors.c */
void show_traces(GString *page, const fit_stage *stage);
void show_residuals(GString *page, const fit_stage *stage);
void show_workload_errors(GString *page, const fit_stage *stage);

/* contributions.c */
void show_terms(GString *page, const fit_stage *stage);
void show_inputs(GString *page, const fit_stage *stage);

/* progress.c */
void show_search(GString *page, const fit_stage *stage);
void show_species(GString *page, const fit_stage *stage);
plot *front_plot_new(const fit_stage *stage);
void front_plot_add(plot *front, const fit_run *run, colour paint, const char *name);
plot *convergence_plot_new(const fit_stage *stage);
void convergence_plot_add_best(plot *convergence, const fit_stage *stage);

void show_networks(GString *page, const model *whole);     /* network.c */
void show_reproduction(GString *page, const fit_run *run); /* reproduce.c */

void show_comparison(GString *page, const GPtrArray *runs);                 /* compare.c */
void show_scaling(GString *page, const char *const *folders, size_t count); /* speedup.c */

#endif
