#include "config/origin.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/map.h"

uint64_t origin_file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const int64_t facts[] = {(int64_t)status.st_dev, (int64_t)status.st_ino, status.st_size,
                             status.st_mtim.tv_sec,  status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    return (uint64_t)digest_number(digest_hmac(path, strlen(path), facts, sizeof facts));
}

uint64_t origin_present_stamp(const struct origin *origin)
{
    SCOPED_ARENA(arena);
    struct map counted = {0};
    uint64_t stamp = 0;
    ARRAY_EACH (file, &origin->files) {
        map_add(arena, &counted, *file);
        stamp += origin_file_stamp(*file);
    }
    ARRAY_EACH (wildcard, &origin->wildcards) {
        glob_t found = {0};
        const bool fits = glob(*wildcard, GLOB_ERR, NULL, &found) == 0;
        for (size_t i = 0; fits && i < found.gl_pathc; i++)
            if (map_add(arena, &counted, text_copy(arena, found.gl_pathv[i])))
                stamp += origin_file_stamp(found.gl_pathv[i]);
        globfree(&found);
    }
    return stamp;
}

struct origin origin_copy(struct arena *arena, const struct origin *origin)
{
    return (struct origin){.files = texts_copy(arena, &origin->files),
                           .wildcards = texts_copy(arena, &origin->wildcards),
                           .stamp = origin->stamp};
}
