#include "collector/http/listener.h"

#include "core/base/text.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool split(struct arena *arena, const char *address, const char **host, const char **port,
                  struct error *err)
{
    const char *colon = strrchr(address, ':');
    int64_t number = 0;
    *port = colon ? colon + 1 : address;
    if (!text_to_integer(*port, &number) || number < 0 || number > UINT16_MAX)
        return fail(err, ERR_USAGE, "--listen takes HOST:PORT, such as 127.0.0.1:8080, not \"%s\"",
                    address);

    size_t size = colon ? (size_t)(colon - address) : 0;
    if (size > 2 && address[0] == '[' && address[size - 1] == ']')
        *host = arena_copy(arena, address + 1, size - 2);
    else
        *host = size ? arena_copy(arena, address, size) : "127.0.0.1";
    return true;
}

/* -1 on failure, with errno set. */
static int listen_on(const struct addrinfo *place)
{
    int on = 1;
    int listening = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listening < 0)
        return -1;
    if (setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listening, place->ai_addr, place->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0)
        return listening;

    int cause = errno;
    close(listening);
    errno = cause;
    return -1;
}

static bool describe(struct arena *arena, struct listener *listener, struct error *err)
{
    struct sockaddr_storage bound;
    struct sockaddr *address = (struct sockaddr *)&bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(listener->socket, address, &size) != 0 ||
        getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return fail(err, ERR_SYSTEM, "cannot tell which port was taken");
    listener->address = strchr(host, ':') ? arena_printf(arena, "[%s]:%s", host, port)
                                          : arena_printf(arena, "%s:%s", host, port);
    return true;
}

bool listener_open(struct arena *arena, const char *address, struct listener *listener,
                   struct error *err)
{
    const char *host = NULL, *port = NULL;
    if (!split(arena, address, &host, &port, err))
        return false;

    struct addrinfo wanted = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
    struct addrinfo *places = NULL;
    int trouble = getaddrinfo(host, port, &wanted, &places);
    if (trouble)
        return fail(err, ERR_USAGE, "cannot listen on %s: %s", address, gai_strerror(trouble));

    listener->socket = -1;
    for (struct addrinfo *place = places; place && listener->socket < 0; place = place->ai_next)
        listener->socket = listen_on(place);
    if (listener->socket < 0)
        fail(err, ERR_SYSTEM, "cannot listen on %s: %s; choose another address with --listen",
             address, strerror(errno));
    freeaddrinfo(places);
    return listener->socket >= 0 && describe(arena, listener, err);
}
