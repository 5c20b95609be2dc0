//! Letters that neither decompose nor stand in the table of confusables.

/// Small capitals, letters with a stroke, hook or tail, and enclosed letters, for `a` to `z`.
const FORMS: [&str; 26] = [
    "Ⱥᴀᶏẚ⒜ⱥ🄐🅐🅰🇦",
    "ƀƁƂƃɃɓʙᴃᴯᵬᶀ⒝Ꞗꞗ🄑🅑🅱🇧",
    "ƇƈȻȼɕᴄ⒞ꞒꞓꞔꟄ𝼝🄒🅒🅲🇨",
    "ĐđƊƋƌȡɖɗᴅᵭᶁᶑ⒟Ꟈꟈ🄓🅓🅳🆥🇩𝼥",
    "Ɇɇᴇᶒ⒠ⱸꬳꬴ🄔🅔🅴🇪",
    "Ƒƒᵮᶂ⒡ꜰꞘꞙ🄕🅕🅵🇫",
    "ƓǤǥɠɡɢʛᶃ⒢ꞠꞡꞬꬶ🄖🅖🅶🇬",
    "Ħħɦʜ⒣ⱧⱨꞕꞪ🄗🅗🅷🇭",
    "ıƗɨɪࠨᵻᶖ⒤Ɪ𝼚🄘🅘🅸🇮",
    "ȷɈɉɟʄʝᴊ⒥Ʝ🄙🅙🅹🇯",
    "Ƙƙᴋᶄ⒦ⱩⱪꝀꝁꝂꝃꝄꝅꞢꞣ🄚🅚🅺🇰",
    "ĿŀŁłƚȴȽɫɬɭʟᴌᶅ⒧ⱠⱡⱢꝈꝉꞎꞭꬷꬸꬹ𝼄𝼑𝼓🄛🅛🅻🇱𝼦",
    "ɱᴍᵯᶆ⒨Ɱꬺ🄜🅜🅼🇲",
    "ƝƞȠȵɲɳɴᵰᶇ⒩ꞐꞑꞤꞥꬻ🄝🅝🅽🇳𝼧",
    "ØøƟɵᴏ⒪ⱺꝊꝋꝌꝍ𝼛🄞🅞🅾🇴",
    "Ƥƥᴘᵱᵽᶈ⒫ⱣꝐꝑꝒꝓꝔꝕ🄟🅟🅿🆊🇵",
    "Ɋɋʠ⒬ꝖꝗꝘꝙꞯ🄠🅠🆀🇶",
    "Ɍɍɼɽɾʀᵲᵳᶉ⒭ⱤꞦꞧꭆꭉꭋꭌ𝼖🄡🅡🆁🇷𝼨",
    "ȿʂᵴᶊ⒮ⱾꜱꞨꞩꟅꟉꟊ𝼞🄢🄪🅢🆂🇸Ꟍꟍ𝼩",
    "ŦŧƫƬƭƮȶȾʈᴛᵵ⒯ⱦ𝼉🄣🅣🆃🇹𝼪",
    "Ʉʉᴜᵾᶙ⒰Ꞹꞹꭎꭒ🄤🅤🆄🇺",
    "Ʋʋᴠᶌ⒱ⱱⱴꝞꝟ🄥🅥🆅🇻",
    "ᴡ⒲Ⱳⱳ🄦🅦🆆🇼",
    "ᶍ⒳ꭖꭗꭘꭙ🄧🅧🆇🇽",
    "ƳƴɎɏʏỾỿ⒴ꭚ🄨🅨🆈🇾",
    "ƵƶȤȥɀʐʑᴢᵶᶎ⒵ⱫⱬⱿꟆ🄩🅩🆉🇿",
];

/// The plain letter that the character is a form of, or else the character.
pub fn plain(character: char) -> char {
    let is_in_range = matches!(character, '\u{80}'..='\u{2FFF}' | '\u{A700}'..='\u{ABFF}' | '\u{1D000}'..='\u{1FFFF}');
    if !is_in_range {
        return character;
    }
    let mut letters = ('a'..='z').zip(FORMS);
    letters
        .find(|(_, forms)| forms.contains(character))
        .map_or(character, |(letter, _)| letter)
}
