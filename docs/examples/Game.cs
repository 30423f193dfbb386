// Blocks and frames from C#. Put libframegate.so or framegate.dll on the library path.
using System.Linq;
using System.Runtime.InteropServices;

static class Game
{
    [DllImport("framegate")] static extern void fg_begin([MarshalAs(UnmanagedType.LPUTF8Str)] string name);
    [DllImport("framegate")] static extern void fg_end();
    [DllImport("framegate")] static extern void fg_counter([MarshalAs(UnmanagedType.LPUTF8Str)] string name, double value);
    [DllImport("framegate")] static extern void fg_frame();

    static void Main()
    {
        for (int frame = 0; frame < 100; frame++)
        {
            fg_begin("update");
            int total = Enumerable.Range(0, 10000).Sum();
            fg_end();
            fg_counter("total", total);
            fg_frame();
        }
    }
}
