/* What makes a sample of a picture: its sidecars, its rows of metadata tables and its label. */
#ifndef HBPREP_SAMPLES_H
#define HBPREP_SAMPLES_H

#include "field_words.h"
#include "runner.h"
#include "sample_formats.h"
#include "settings.h"

/* Which files make one sample. pairing.c gives an account, and needs nothing of a run. */

typedef struct {
    const char *path;
    uint32_t index; /* the caller's own; of equal paths, the highest is the one that counts */
    uint16_t stem;  /* the length of a first picture's */
    bool is_picture : 1;
    bool is_doubtful : 1;  /* see is_doubtful_picture */
    bool is_described : 1; /* it has a caption, a label or a row of its own, so it is a sample */
    bool is_further : 1;   /* it is no sample, even if it is not wanted as a sidecar */
    bool is_sidecar : 1;   /* it goes with some first picture */
} paired_name;

typedef struct {
    const paired_name *picture, *sidecar;
    const char *field;       /* the end of the sidecar's path */
    bool follows_whole_name; /* as in "q.jpg.txt" */
} pairing;

typedef struct {
    const string_list *fields; /* that may go along; NULL in a tar, where all do */
    bool are_fields_chosen;    /* by the user, and so they say which pictures go along too */
    /* "s0.jpg" and "s0.png" are then one sample, and so are "s0.rgb.jpg" and "s0.ir.jpg". */
    bool is_webdataset;
    void (*visit)(const pairing *found, void *user);
    void *user;
} pairing_rules;

/* Other data may start as a TIFF or a bitmap does, as a microscope's slide and some captions do.
 * So a file of such a format and of another name is a picture only if it is no sidecar. */
bool is_doubtful_picture(const char *path, hbi_format format);

/* Sorts by path. The caller has set `path`, `index`, `is_picture` and `is_doubtful`. */
void sort_names(paired_name *names, size_t count);
/* Visits the pairings in order. The names are sorted, and tables have had their rows attached. */
void pair_names(paired_name *names, size_t count, const pairing_rules *rules);
/* In sorted names, the index of the first whose path is not before `path`. */
size_t place_of_name(const paired_name *names, size_t count, const char *path);
/* The names must be sorted. */
bool has_name(const paired_name *names, size_t count, const char *path);

/* WebDataset's key is the path up to the first dot of the file's name. */
size_t key_length(const char *path);
/* Upper and lower case are alike. NULL `fields` hold all. */
bool is_among_fields(const string_list *fields, const char *field);

/* What is read into memory for one input: its sidecars, and a member of an archive itself. */

enum { NO_LABEL = -1 };

/* A file that goes with an input, such as its caption. */
typedef struct {
    char *field; /* what follows the name that they share, and its dot */
    char *bytes; /* followed by a zero */
    size_t size;
    const char *path;        /* NULL if it comes from a row of a table */
    bool is_picture;         /* a further one, such as a mask */
    bool is_from_masks;      /* it comes from the folder of --masks */
    bool follows_whole_name; /* as "q.jpg.txt" does */
} sidecar_file;

typedef struct {
    char *bytes; /* NULL unless it is a member */
    size_t size;
    sidecar_file *sidecars;
    size_t sidecar_count;
    char *role;    /* "left" for "s0.left.jpg" beside "s0.right.jpg"; mostly NULL */
    int64_t label; /* from a sidecar, else from the class folder, else NO_LABEL */
    char *problem; /* if not NULL, why the input fails */
} contents;

/* Takes the bytes. The result is valid until the next is added. */
sidecar_file *add_sidecar(contents *held, const char *field, char *bytes, size_t size);
/* Only an input's first problem is kept. */
void note_problem(contents *held, const char *format, ...) HBC_PRINTF(2, 3);
/* Upper and lower case are alike. Returns NULL if there is none. */
const sidecar_file *sidecar_named(const contents *held, const char *field);
/* Where a sidecar goes, beside the input's output. Release it with free(). */
char *sidecar_path(const contents *held, const sidecar_file *sidecar, const char *output);
/* Adds their fields and bytes to the digest. */
uint64_t digest_sidecars(uint64_t digest, const contents *held);
void release_contents(contents *held);

/* What goes with each sample: where its sidecars are, and its rows of metadata tables. It holds
 * names and places only, so the bytes are read when the sample's turn comes. */

typedef struct {
    const char *owner; /* the very pointer that is its item's path */
    const char *path;  /* NULL for a row */
    int64_t place;     /* the number of an archive's entry, or a row's offset; it gives the order */
    uint32_t size;     /* of a row */
    uint16_t field_from, owner_stem;
    bool is_picture, follows_whole_name;
} attachment;

/* Starts from {0}. */
typedef struct {
    attachment *items;
    size_t count, capacity;
    FILE *rows; /* a temporary file; may be NULL */
    int64_t rows_size;
    size_t labelling_tables; /* the count of those with a column of labels */
    json_t *labels;          /* its keys are all the labels of those; may be NULL */
    string_list label_names; /* the same, sorted, unless all are numbers: see settle_classes */
} attachment_list;

typedef struct {
    const attachment *first, *end;
} attachment_range;

void attach_sidecar(attachment_list *list, const pairing *found, int64_t place);
/* The text is an object of JSON. */
bool attach_row(attachment_list *list, const char *owner, const char *text, hbc_error *error);
/* Call it once all are in. Threads may then share the list. */
bool finish_attachments(attachment_list *list, hbc_error *error);
void free_attachments(attachment_list *list);

attachment_range attachments_of(const attachment_list *list, const char *owner);
/* Adds it as a sidecar, and takes the bytes. */
void hold_attachment(contents *held, const attachment *source, char *bytes, size_t size);
/* The text of each row among the range. */
string_list read_rows(const attachment_list *list, attachment_range range, contents *held);

/* Records of comma-separated values, quoted as in RFC 4180. */

typedef struct {
    FILE *stream;
    char separator;
    size_t line; /* the count of line ends that have been read */
} csv_reader;

/* Adds the next record's fields to the list. Returns false at the end, or on an error. */
bool read_csv_record(csv_reader *reader, string_list *fields, hbc_error *error);

/* The metadata.jsonl and metadata.csv of Hugging Face's ImageFolder. Each row names a picture in
 * its `file_name`, from the table's folder. */

extern const char *const table_names[2];

bool is_metadata_table(const char *path);

typedef enum {
    TABLE_AMONG_INPUTS, /* a walk or an archive has it, so all its rows should name inputs */
    TABLE_BESIDE,       /* files that were named, which may be only some of those that it names */
    TABLE_ABOVE,        /* the inputs, so it may have nothing to do with them */
} table_place;

typedef struct {
    const char *path;
    FILE *stream;       /* at its start, and seekable */
    paired_name *names; /* sorted, of all that its rows may name */
    size_t name_count;
    batch_console *console; /* hears of rows that name no picture */
    table_place place;
    /* Both NULL, unless the paths of the inputs start below the table's folder. From within train,
     * a row's "train/" stands for "" or "./". */
    const char *row_prefix, *input_prefix;
} metadata_table;

/* Attaches each row to its picture, before pairing, and returns whether any was. After a bad row it
 * sets `error` and goes on. A table with no file_name is of another kind, and is left alone. */
bool attach_table(const metadata_table *table, attachment_list *list, hbc_error *error);

/* Call it after the sample's other sidecars are held. Its rows become its json, and give its txt
 * and cls, as far as those are among the `fields` and it has none yet. */
void hold_rows(const attachment_list *list, attachment_range range, const string_list *fields,
               contents *held);

/* The samples of a run */

typedef struct input_archive input_archive; /* see archives.h */

/* Where in an archive an item is. */
typedef struct {
    input_archive *archive;
    const char *from_class; /* its path from its class folder on; NULL unless that is inside */
    contents *read_ahead;   /* may be NULL */
    hbi_size original;      /* 0 unless the run filters by size, and its header is sound */
    uint32_t entry;         /* the number of the one that has its bytes */
    bool is_link;
    member_origin origin;
    char path[]; /* the archive's, a slash, and its own name; it is the path of its item */
} member;

_Static_assert(offsetof(member, path) == offsetof(member, origin) + sizeof(member_origin),
               "the runner looks for the origin just before the path");

static inline member *member_of(const item *input) {
    return (member *)(input->path - offsetof(member, path));
}

typedef struct mask_folder mask_folder;

typedef struct {
    const prep_settings *settings;
    item_list *list;
    batch_console *console;
    attachment_list attachments;
    input_archive *archives;
    size_t archive_count;
    mask_folder *masks;   /* NULL without --masks */
    string_list classes;  /* sorted, once they are settled */
    size_t first_sample;  /* the number that this part starts at, among the inputs of all parts */
    contents *per_worker; /* what each worker has read for its job */
} dataset;

static inline dataset *dataset_of(const batch_run *run) {
    return run->source_state;
}

static inline contents *contents_of(const batch_job *job) {
    return &dataset_of(job->run)->per_worker[job->worker->number];
}

/* The sidecars of inputs that are files. Those of members are found by expand_archives. */

/* Attaches to each picture what goes with it, and marks the items among that as sidecars. It lists
 * only the folders that no walk has. */
void find_sidecars(dataset *data);
contents read_sidecars(const dataset *data, const item *input);
/* Returns the bytes, followed by a zero. NULL is for what is no regular file, and for a problem,
 * which it notes. */
char *read_sidecar_file(const prep_settings *settings, const char *path, size_t *size,
                        contents *held);

/* Which samples a run has, and their order */

/* Passes over the inputs that are too small or too long. It fails if that leaves none. */
bool filter_by_size(dataset *data, hbc_error *error);
/* Moves only the items that are samples, so that other files have no bearing on their order. */
void shuffle_samples(item_list *list, uint64_t seed);

/* The masks of --masks, of which masks.c gives an account */

/* Fails each image that has no mask of its own, and the run if none has one. */
bool find_masks(dataset *data, const destination *outputs, hbc_error *error);
/* The input must be waiting. */
const char *mask_path_of(const dataset *data, const item *input);
/* Fails if the masks might be padded with a default that is one of their classes. */
bool check_mask_padding(const dataset *data, hbi_context *context, hbc_error *error);
/* Adds the input's mask to its sidecars. */
void hold_mask(const dataset *data, const item *input, contents *held);
/* It may be NULL. */
void free_masks(mask_folder *masks);

/* Class numbers, as torchvision's ImageFolder and WebDataset have them. */

/* The whole number that is all of the text, or NO_LABEL. A zero follows the text. */
int64_t class_number_in(const char *text, size_t size);
/* Whether the text is neither blank nor a number of any kind. */
bool is_class_name(const char *text);
/* Whether a walk met it below a folder of the first level. */
bool lies_in_subfolder(const item *input);
/* Call it after the tables are read. If any has labels, the classes are its names, and no folder is
 * one. */
void settle_classes(dataset *data);
/* The number in its sidecar if it has one, else that of its class, else NO_LABEL. */
int64_t label_of(const dataset *data, const item *input, const contents *held);
/* A name on each line, made printable. */
char *text_of_classes(const dataset *data);

/* The pictures of a sample */

typedef struct {
    char *bytes;
    size_t size;
    hbi_size sides;
} coded_picture;

/* Makes the job's own picture, or else the `further` one. Release the bytes even if this fails. */
bool prepare_in_memory(const batch_job *job, const hbi_input *further, const hbi_preparation *plan,
                       const hbi_options *options, coded_picture *made, hbc_error *error);
/* Fails unless the mask can be a row of an array. */
bool check_mask_row(const hbi_image *mask, hbc_error *error);
/* Prepares the sidecars that are pictures as the job's own picture is, and puts the results in
 * place of their bytes. For a mask that goes into an array, those are its bare pixels. */
bool remake_further_pictures(const batch_job *job, hbc_error *error);

#endif
