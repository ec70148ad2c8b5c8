"""The functions of Linux and its C library that projects often supply for other platforms."""

import re

_STANDARD = re.compile(
    r"""(?:pthread|sem|epoll|inotify|clock|timer|sched|posix|dl|mq|shm)_(?:
        create\w*|init\w*|destroy|ctl|p?wait|\w+wait|post|open|close|unlink|join|detach|self|exit|once|kill|equal|yield
        |[gs]et(?:time|res|specific|affinity|name)\w*|sigmask|atfork|memalign|f(?:advise|allocate)|spawnp?
        |(?:add|rm)_watch|(?:mutex|cond|rwlock|barrier|attr|key|spin)(?:attr)?_\w+)
    |v?(?:f|s|sn|as|d)?printf|v?[fs]?scanf|v?(?:err|warn)x?|v?syslog
    |str(?:n?(?:len|dup|cpy|cat|cmp|casecmp)|r?chr|chrnul|(?:case)?str|sep|tok(?:_r)?|error(?:_r)?|signal|[fp]time|coll
        |to(?:u?ll?|[iu]max|d|f|ld))|stpn?cpy|mem(?:cpy|move|set|cmp|r?chr|mem|pcpy|align)|(?:explicit_)?bzero|bcopy
    |malloc|calloc|realloc(?:array)?|free|alloca|aligned_alloc|abort|exit|atexit|assert|offsetof|va_copy|qsort(?:_r)?
    |[gs]etenv|unsetenv|putenv|clearenv|getopt(?:_long(?:_only)?)?|getline|getdelim|basename|dirname|realpath|fnmatch|glob
    |open(?:at|dir|pty)?|creat|close(?:dir|from)?|p?(?:read|write)v?|lseek|f?truncate|fsync|fdatasync|fcntl|ioctl|flock
    |[fl]?stat(?:v?fs|at|x)?|access|[fl]?ch(?:mod|own|dir)|(?:un|sym|read)?link|rename|remove|mkdir|rmdir|getcwd|umask
    |mk[ds]temp|mkostemp|(?:read|rewind|scan)dir|alphasort|dirfd|dup[23]?|pipe2?|isatty|fileno|[fl]?utime(?:s|ns|nsat)?
    |f(?:d|re)?open|fclose|fread|fwrite|fflush|fgets|fputs|fseeko?|ftello?|popen|pclose|f(?:un)?lockfile|fmemopen
    |m(?:un|re)?map|mprotect|msync|madvise|m(?:un)?lock|dl(?:open|close|sym|error|addr)|sysconf|getpagesize|uname
    |fork(?:pty)?|exec[lv]p?e?|wait(?:pid)?|kill|raise|signal|sig(?:action|procmask|emptyset|addset|fillset)|daemon
    |get(?:p?pid|e?[ug]id|rusage|rlimit|loadavg|random|entropy|dtablesize|pw\w+|gr(?:nam|gid)\w*)|alarm|(?:u|nano)?sleep
    |time|gettimeofday|(?:gm|local)time(?:_r)?|timegm|mktime|timer(?:add|sub|cmp|clear|isset)|s?rand(?:om|_r)?
    |socket(?:pair)?|bind|listen|accept4?|connect|shutdown|(?:send|recv)(?:to|from|m?msg|file)?|[gs]etsockopt|p?poll
    |p?select|eventfd|(?:get|free)(?:addrinfo|ifaddrs)|get(?:nameinfo|hostname|sockname|peername)|gai_strerror
    |inet_(?:ntop|pton|aton|ntoa)|if_(?:nametoindex|indextoname)|(?:hton|ntoh)[sl]|cfmakeraw|wcwidth|mbr?towc
    |is(?:nan|inf|finite|blank|ascii)|(?:l?l?round|trunc|log2|log1p|rint|copysign|fmin|fmax|cbrt)f?|ffs""",
    re.VERBOSE,
)


def is_standard(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))
