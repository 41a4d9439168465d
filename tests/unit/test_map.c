/* Sorted keys are the worst case for a tree that is not balanced: this many would overflow the
 * stack, or never finish. */
#include "expect.h"

#include "base/map.h"

enum { KEYS = 200000 };

int main(void)
{
    struct map rising = {0}, falling = {0};
    struct strings keys = {0};
    for (int i = 0; i < KEYS; i++)
        list_add(&keys, str_format("%06d", i));
    for (int i = 0; i < KEYS; i++) {
        EXPECT(map_add(&rising, keys.items[i], keys.items[i]));
        EXPECT(map_add(&falling, keys.items[KEYS - 1 - i], keys.items[KEYS - 1 - i]));
    }
    EXPECT(!map_add(&rising, "000007", "other") && !map_get(&rising, "7"));
    LIST_EACH (const char, key, &keys)
        EXPECT(map_get(&rising, key) == key && map_get(&falling, key) == key);
    struct strings repeated = str_split("b a b c a", " ");
    EXPECT_TEXT(words_of(str_unique(&repeated)), "b a c");
    return failures != 0;
}
