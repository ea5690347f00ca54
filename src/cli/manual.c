/* The man page and docs/settings.md, from the tables of commands and settings. */
#include "cli/commands.h"
#include "search/settings.h"

#include <stdio.h>

static const char precedence[] =
    "Each setting is an option of 'evowatt fit' and, without the dashes, a key of a YAML job file. "
    "An option overrides the file, and one without a value is switched off as in --no-refit. "
    "Defaults are in brackets.";

static void print_replaced(const char *text, char special, const char *replacement)
{
    for (; *text; text++)
        if (*text == special)
            fputs(replacement, stdout);
        else
            putchar(*text);
}

static bool starts_section(const setting *each)
{
    return each == settings_table || !g_str_equal(each->section, each[-1].section);
}

static void print_markdown(void)
{
    printf("# Settings\n\n%s\n\n`evowatt manual --markdown` writes this page.\n", precedence);
    for (const setting *each = settings_table; each->name; each++) {
        if (starts_section(each))
            printf("\n## %s\n\n| Option | Value | Meaning |\n|---|---|---|\n", each->section);
        g_autofree char *help = setting_describe(each);
        printf("| `--%s` | ", each->name);
        print_replaced(each->placeholder ? each->placeholder : "", '|', ", ");
        fputs(" | ", stdout);
        print_replaced(help, '|', "\\|");
        puts(" |");
    }
}

static void print_entry(const char *lead, const char *name, const char *arguments, const char *help)
{
    printf(".TP\n\\fB%s", lead);
    print_replaced(name, '-', "\\-");
    fputs("\\fR ", stdout);
    print_replaced(arguments ? arguments : "", '-', "\\-");
    fputs("\n\\&", stdout);
    print_replaced(help, '\\', "\\e");
    puts(".");
}

static void print_man_page(void)
{
    puts(".TH EVOWATT 1 \"\" \"evowatt " EVOWATT_VERSION "\"\n"
         ".SH NAME\nevowatt \\- power and energy models from monitoring logs\n"
         ".SH SYNOPSIS\n.B evowatt\n.I COMMAND\n.RI [ OPTION ...]\n"
         ".SH DESCRIPTION\n"
         "Turns monitoring logs into a small, readable power or energy model, by grammatical\n"
         "evolution or by evolving neural networks, alone or under\n.BR mpirun (1).\n"
         "Results go to standard output, and progress to standard error.\n"
         ".SH COMMANDS\n.B evowatt\n.I COMMAND\n.B \\-\\-help\nlists a command's options.");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_entry("evowatt ", (*command)->name, (*command)->arguments, (*command)->summary);
    printf(".SH SETTINGS\n%s\n", precedence);
    for (const setting *each = settings_table; each->name; each++) {
        if (starts_section(each))
            printf(".SS %s\n", each->section);
        g_autofree char *help = setting_describe(each);
        print_entry("\\-\\-", each->name, each->placeholder, help);
    }
    puts(".SH EXIT STATUS\n"
         "0 done; 1 failed; 2 bad usage or input; 75 stopped early, with a checkpoint written.\n"
         ".SH FILES\n.TP\n.I PREFIX/share/evowatt\n"
         "The manual (docs), grammars, jobs, example inputs, Slurm scripts and a library example.");
}

static int run(const cli_command *self, char **argv, GError **error)
{
    gboolean markdown = false;
    const GOptionEntry options[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Just the settings, as Markdown", NULL},
        {0}};
    g_auto(GStrv) arguments = cli_parse(self, argv, options, error);
    if (arguments && markdown)
        print_markdown();
    else if (arguments)
        print_man_page();
    return 0;
}

const cli_command cli_manual = {"manual", "[--markdown]", "Print the man page's source", 0, 0, run};
