use proptest::prelude::*;
use segfair::internal::text::escape;

#[test]
fn formulas_are_disarmed_and_numbers_are_not() {
    for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"] {
        assert_eq!(escape::spreadsheet(formula), format!("'{formula}"));
    }
    for plain in ["-1", "+0.5", "Female", "O'Hara", ""] {
        assert_eq!(escape::spreadsheet(plain), plain);
    }
}

#[test]
fn markup_stays_text() {
    assert_eq!(escape::html("<b a=\"1\">&'"), "&lt;b a=&quot;1&quot;&gt;&amp;&#39;");
    assert_eq!(escape::markdown("a|b\n*c* <i>"), r"a\|b \*c\* \<i\>");
    assert_eq!(escape::latex(r"50% a_b \x é 中"), r"50\% a\_b \textbackslash{}x é {[}U+4E2D{]}");
}

#[test]
fn file_names_stay_in_their_folder() {
    assert_eq!(escape::file_name("../../etc/x"), "_.._etc_x");
    assert_eq!(escape::file_name(".."), "_");
    assert_eq!(escape::file_name("nul.txt"), "_nul.txt");
    assert_eq!(escape::file_name("Não hispânico"), "Não_hispânico");
    assert_eq!(escape::file_name(&"é".repeat(500)).len(), 120);
}

proptest! {
    #![proptest_config(crate::support::seeded(512))]

    #[test]
    fn spreadsheet_cells_read_back(text in "['=+@ a1.-]{0,5}") {
        let cell = escape::spreadsheet(&text);
        prop_assert_eq!(escape::from_spreadsheet(&cell), &text);
    }
}
