// The program that the runner's tests measure.
import { compileWithProbe } from "../support/compile.mjs";

/** Its argument is what it does after its 30 frames: "crash", "hang", "exit", or nothing. */
export const compileGame = () =>
  compileWithProbe(`
        #include "framegate.h"
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>

        int main(int argc, char **argv)
        {
            const char *ending = argc > 1 ? argv[1] : "";
            for (int frame = 0; frame < 30; frame++) {
                FG_BEGIN("update");
                FG_BEGIN("physics");
                usleep(100);
                FG_END();
                FG_END();
                FG_COUNTER("draws", 7);
                if (strcmp(ending, "frameless") != 0)
                    FG_FRAME();
            }
            puts("the game's last words");
            fflush(stdout);
            if (strcmp(ending, "crash") == 0)
                abort();
            if (strcmp(ending, "hang") == 0)
                pause();
            return strcmp(ending, "exit") == 0 ? 3 : 0;
        }`);
