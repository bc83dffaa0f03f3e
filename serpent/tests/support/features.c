/* Runs the self-test in several threads at once, as the library's first calls, and prints the features that it finds. */
#include <pthread.h>
#include <stdio.h>

#include "serpent.h"

static void *self_test(void *failed)
{
    return serpent_self_test() != 0 ? failed : NULL;
}

int main(void)
{
    pthread_t threads[4];
    serpent_key key;
    void *failed;
    int i;

    for (i = 0; i < 4; i++)
        if (pthread_create(threads + i, NULL, self_test, &key) != 0)
            return 1;
    for (i = 0; i < 4; i++)
        if (pthread_join(threads[i], &failed) != 0 || failed)
            return 1;
    if (serpent_set_key(&key, NULL, 0) != 0)
        return 1;
    printf("%lu\n", (unsigned long)key.features);
    return 0;
}
