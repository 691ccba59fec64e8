/* The class names that Go 1.26 knows, which are those of Unicode 15.0. */
#include "core/functions/regex_classes.h"

enum {
    MAX_NAME_BYTES = 32 /* Above the longest of unicode_names. */
};

static const char *const posix_names[] = {
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph",
    "lower", "print", "punct", "space", "upper", "word",  "xdigit",
};

/* In lower case and without separators, with one space on each side. */
static const char unicode_names[] =
    " any ascii assigned "
    /* General categories. */
    "c cc cf cn co cs l lc ll lm lo lt lu m mc me mn n nd nl no p pc pd pe pf pi po ps s sc sk sm "
    "so z zl zp zs "
    /* Their other names. */
    "casedletter closepunctuation cntrl combiningmark connectorpunctuation control currencysymbol "
    "dashpunctuation decimalnumber digit enclosingmark finalpunctuation format initialpunctuation "
    "letter letternumber lineseparator lowercaseletter mark mathsymbol modifierletter "
    "modifiersymbol nonspacingmark number openpunctuation other otherletter othernumber "
    "otherpunctuation othersymbol paragraphseparator privateuse punct punctuation separator "
    "spaceseparator spacingmark surrogate symbol titlecaseletter unassigned uppercaseletter "
    /* Scripts. Go finds none that has a capital after its first letter, such as Old_Italic. */
    "adlam ahom arabic armenian avestan balinese bamum batak bengali bhaiksuki bopomofo brahmi "
    "braille buginese buhid carian chakma cham cherokee chorasmian common coptic cuneiform "
    "cypriot cyrillic deseret devanagari dogra duployan elbasan elymaic ethiopic georgian "
    "glagolitic gothic grantha greek gujarati gurmukhi han hangul hanunoo hatran hebrew hiragana "
    "inherited javanese kaithi kannada katakana kawi kharoshthi khmer khojki khudawadi lao latin "
    "lepcha limbu lisu lycian lydian mahajani makasar malayalam mandaic manichaean marchen "
    "medefaidrin miao modi mongolian mro multani myanmar nabataean nandinagari newa nko nushu "
    "ogham oriya osage osmanya palmyrene phoenician rejang runic samaritan saurashtra sharada "
    "shavian siddham sinhala sogdian soyombo sundanese syriac tagalog tagbanwa takri tamil tangsa "
    "tangut telugu thaana thai tibetan tifinagh tirhuta toto ugaritic vai vithkuqi wancho yezidi "
    "yi ";

bool assay_regex_is_posix_class(assay_str name)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(posix_names); i++)
        if (assay_str_is(name, posix_names[i]))
            return true;
    return false;
}

bool assay_regex_is_unicode_class(assay_str name)
{
    char key[MAX_NAME_BYTES + 2] = " ";
    size_t length = 1;
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (c == ' ' || c == '-' || c == '_')
            continue;
        if (length > MAX_NAME_BYTES)
            return false;
        key[length++] = assay_ascii_lower(c);
    }
    key[length++] = ' ';
    return memmem(unicode_names, sizeof unicode_names - 1, key, length) != NULL;
}
