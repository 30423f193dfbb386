/* The names of the X11 colours, as Tracy spells them. framegate shows no colours, so their values
 * mean nothing. */
#ifndef __TRACYCOLOR_HPP__
#define __TRACYCOLOR_HPP__

/* clang-format off */
#define FG_SHADES_(x) x, x##1, x##2, x##3, x##4
#define FG_TEN_(x) x##0, x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8, x##9
#define FG_PERCENTS_(x) x, FG_TEN_(x), FG_TEN_(x##1), FG_TEN_(x##2), FG_TEN_(x##3), FG_TEN_(x##4), \
    FG_TEN_(x##5), FG_TEN_(x##6), FG_TEN_(x##7), FG_TEN_(x##8), FG_TEN_(x##9), x##100

namespace tracy {
struct Color {
    enum ColorType {
        AliceBlue, Aqua, Beige, Black, BlanchedAlmond, BlueViolet, CornflowerBlue, Crimson,
        DarkBlue, DarkCyan, DarkGray, DarkGreen, DarkGrey, DarkKhaki, DarkMagenta, DarkRed,
        DarkSalmon, DarkSlateBlue, DarkSlateGrey, DarkTurquoise, DarkViolet, DimGray, DimGrey,
        FloralWhite, ForestGreen, Fuchsia, Gainsboro, GhostWhite, GreenYellow, Indigo, Lavender,
        LawnGreen, LightCoral, LightGoldenrodYellow, LightGray, LightGreen, LightGrey,
        LightSeaGreen, LightSlateBlue, LightSlateGray, LightSlateGrey, Lime, LimeGreen, Linen,
        MediumAquamarine, MediumBlue, MediumSeaGreen, MediumSlateBlue, MediumSpringGreen,
        MediumTurquoise, MediumVioletRed, MidnightBlue, MintCream, Moccasin, Navy, NavyBlue,
        OldLace, Olive, PaleGoldenrod, PapayaWhip, Peru, PowderBlue, RebeccaPurple, SaddleBrown,
        SandyBrown, Silver, SlateGrey, Teal, Violet, WebGray, WebGreen, WebGrey, WebMaroon,
        WebPurple, White, WhiteSmoke, X11Gray, X11Green, X11Grey, X11Maroon, X11Purple, YellowGreen,
        FG_SHADES_(AntiqueWhite), FG_SHADES_(Aquamarine), FG_SHADES_(Azure), FG_SHADES_(Bisque),
        FG_SHADES_(Blue), FG_SHADES_(Brown), FG_SHADES_(Burlywood), FG_SHADES_(CadetBlue),
        FG_SHADES_(Chartreuse), FG_SHADES_(Chocolate), FG_SHADES_(Coral), FG_SHADES_(Cornsilk),
        FG_SHADES_(Cyan), FG_SHADES_(DarkGoldenrod), FG_SHADES_(DarkOliveGreen),
        FG_SHADES_(DarkOrange), FG_SHADES_(DarkOrchid), FG_SHADES_(DarkSeaGreen),
        FG_SHADES_(DarkSlateGray), FG_SHADES_(DeepPink), FG_SHADES_(DeepSkyBlue),
        FG_SHADES_(DodgerBlue), FG_SHADES_(Firebrick), FG_SHADES_(Gold), FG_SHADES_(Goldenrod),
        FG_SHADES_(Green), FG_SHADES_(Honeydew), FG_SHADES_(HotPink), FG_SHADES_(IndianRed),
        FG_SHADES_(Ivory), FG_SHADES_(Khaki), FG_SHADES_(LavenderBlush), FG_SHADES_(LemonChiffon),
        FG_SHADES_(LightBlue), FG_SHADES_(LightCyan), FG_SHADES_(LightGoldenrod),
        FG_SHADES_(LightPink), FG_SHADES_(LightSalmon), FG_SHADES_(LightSkyBlue),
        FG_SHADES_(LightSteelBlue), FG_SHADES_(LightYellow), FG_SHADES_(Magenta),
        FG_SHADES_(Maroon), FG_SHADES_(MediumOrchid), FG_SHADES_(MediumPurple),
        FG_SHADES_(MistyRose), FG_SHADES_(NavajoWhite), FG_SHADES_(OliveDrab), FG_SHADES_(Orange),
        FG_SHADES_(OrangeRed), FG_SHADES_(Orchid), FG_SHADES_(PaleGreen), FG_SHADES_(PaleTurquoise),
        FG_SHADES_(PaleVioletRed), FG_SHADES_(PeachPuff), FG_SHADES_(Pink), FG_SHADES_(Plum),
        FG_SHADES_(Purple), FG_SHADES_(Red), FG_SHADES_(RosyBrown), FG_SHADES_(RoyalBlue),
        FG_SHADES_(Salmon), FG_SHADES_(SeaGreen), FG_SHADES_(Seashell), FG_SHADES_(Sienna),
        FG_SHADES_(SkyBlue), FG_SHADES_(SlateBlue), FG_SHADES_(SlateGray), FG_SHADES_(Snow),
        FG_SHADES_(SpringGreen), FG_SHADES_(SteelBlue), FG_SHADES_(Tan), FG_SHADES_(Thistle),
        FG_SHADES_(Tomato), FG_SHADES_(Turquoise), FG_SHADES_(VioletRed), FG_SHADES_(Wheat),
        FG_SHADES_(Yellow),
        FG_PERCENTS_(Gray), FG_PERCENTS_(Grey),
    };
};
}
/* clang-format on */

#endif
