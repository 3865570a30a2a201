// Only the function or the template that a friend declaration means may see private members in a substitution.
#include "both.h"

template <class T> BOTH auto peek(T t, int) -> decltype(t.hidden) { return t.hidden; }
namespace other { template <class T> struct Reader; }
template <class T> struct Reader;
class Box {
  int hidden = 7;
  template <class T> BOTH friend auto peek(T t, int) -> decltype(t.hidden);
  template <class> friend struct Reader;
  BOTH friend int plain(Box, int);
  friend struct Later;
};
BOTH int peek(Box, ...) { return -1; }
template <class T> BOTH auto peek(T t, char *) -> decltype(t.hidden) { return 100; }
template <class T> BOTH auto plain(T t, char *) -> decltype(t.hidden) { return 200; }
BOTH int plain(Box, ...) { return -2; }
BOTH int plain(Box box, int) { return box.hidden; }

#define READS template <class U> BOTH static auto read(U u, int) -> decltype(u.hidden) { return u.hidden; } \
              template <class U> BOTH static int read(U, long) { return -3; }
template <class T> struct Reader { READS };
struct Later { READS };
namespace other {
template <class T> struct Reader { READS };
struct Later { READS };
template <class T> BOTH auto peek(T t, int) -> decltype(t.hidden) { return 300; }
template <class T> BOTH int peek(T, long) { return -4; }
}

BOTH void probe(long long *rows, int one) {
  Box box;
  char *none = nullptr;
  NOTE(peek(box, one));
  NOTE(peek(box, none));
  NOTE(other::peek(box, one));
  NOTE(plain(box, one));
  NOTE(plain(box, none));
  NOTE(Reader<int>::read(box, one));
  NOTE(other::Reader<int>::read(box, one));
  NOTE(Later::read(box, one));
  NOTE(other::Later::read(box, one));
}
