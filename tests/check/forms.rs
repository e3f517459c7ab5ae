//! One table, in the ways that people's tools and habits deliver it.

use segfair::internal::check::{CheckRule, read_tables};

use crate::render::{workbook, workbook_cell};
use crate::{check, rules_found};

const PLAIN: &str = "Structure,Method,Dice,Male Dice,Female Dice,IoU,Male IoU,Female IoU
Cup,U-Net,0.861,0.852,0.874,0.771,0.762,0.785
Cup,Ours,0.873,0.866,0.883,0.784,0.776,0.796
Rim,U-Net,0.822,0.831,0.808,0.711,0.722,0.694
Rim,Ours,0.819,0.826,0.809,0.713,0.721,0.701";

fn reading(input: impl AsRef<[u8]>) -> Vec<String> {
    let scores = check(input).tables.into_iter().flat_map(|table| table.scores).filter(|score| score.checked);
    let line = |it: segfair::internal::check::PublishedScore| {
        let (block, method) = (it.block.to_lowercase(), it.method.split([' ', '*']).next().unwrap().to_owned());
        format!("{} {method} {:?} {} {:.5}", block.trim_start_matches("optic "), it.group, it.metric, it.value)
    };
    let mut lines: Vec<_> = scores.map(line).collect();
    lines.sort();
    lines
}

#[track_caller]
fn assert_reads_as_plain(input: &str) {
    assert_eq!(reading(input), reading(PLAIN), "{input}\n{:#?}", read_tables(input.as_bytes()).unwrap()[0].columns);
    assert_eq!(reading(input).len(), 24);
}

/// These set the Rim Dice of Ours in bold, though U-Net's is higher, and the Cup Dice of Ours rightly.
#[track_caller]
fn assert_keeps_bold(input: &str) {
    assert_reads_as_plain(input);
    let report = check(input);
    assert_eq!(rules_found(&report), [CheckRule::Bold], "{}", report.to_text());
    assert!(report.passed.iter().any(|pass| pass.sentence.contains("1 of 2 bold cells")), "{}", report.to_text());
}

#[test]
fn latex_with_macros_colours_and_comments() {
    assert_keeps_bold(
        r"\documentclass{llncs}
\newcommand{\best}[1]{\textcolor{red}{\bfseries #1}}
\def\sd#1{$_{\pm #1}$}
\newcommand\ours{Ours}
\begin{document}
We reach 87\% \cite{a} in Table~\ref{t}.
\begin{table*}[t!]\centering\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}
\resizebox{\textwidth}{!}{%
\begin{tabular}{@{}l|l*{6}{c}>{\small}p{2cm}@{}}
\toprule[1.5pt]
& \multirow{2}{*}[-2pt]{\textbf{Method}} & \multicolumn{3}{c|}{\textbf{DSC (\%)} $\uparrow$} & \multicolumn{3}{c}{\makecell[c]{Jaccard\\(\%)}} & \\
\cmidrule(lr){3-5} \cmidrule(l){6-8}
& & All & Male & Female & All & \begin{tabular}[c]{@{}c@{}}Male\\ \end{tabular} & Female & Params (M) \\[2pt] \midrule
\multirow{2}{*}{\rotatebox[origin=c]{90}{\textbf{Cup}}}
  & U-Net~\cite[p.~3]{r} & \underline{86.1}\sd{1.2} & $85.2 \pm 1.0$ & 87.4{\tiny$\pm$0.3} & 77.1$^{*}$ & 76.2$^{1}$ & \num{78.5} & 31.0 \\
% & Old & 10.0 & 10.0 & 10.0 & 90.0 & 90.0 & 90.0 \\
\rowcolor[gray]{0.9} & \ours & \best{87.3}\sd{0.9} & 86.6 & 88.3 & 78.4 & 77.6 & 79.6 & 12.5 \tabularnewline \hline\hline
  & U-Net & 82.2 & 83.1 & \cellcolor{blue!10}80.8 & 71.1 & 72.2 & 69{,}4 & -- \\
\multirow{-2}{*}{Rim} & \ours{} & $\mathbf{81.9}$ & 82.6 & 80.9 & 71.3 & 72.1 & 70.1 & --- \\ \bottomrule
\end{tabular}}
\caption{Results.\label{t} The best is in \textbf{bold}.}
\end{table*}
\end{document}",
    );
}

#[test]
fn latex_rows_alone_with_section_headings() {
    assert_keeps_bold(
        r"Model & Dice & Dice$_{\text{Male}}$ & Dice$_\mathrm{Female}$ & mIoU & IoU (Male) & IoU (Female) \\ \hline
\multicolumn{7}{c}{\textit{Optic cup}} \\
U-Net & .861 & .852 & .874 & .771 & .762 & .785 \\
Ours & {\bf .873} & .866 & .883 & .784 & .776 & .796 \\
\multicolumn{7}{l}{Optic rim} \\
U-Net & .822 & .831 & .808 & .711 & .722 & .694 \\
Ours & \boldmath$.819$ & .826 & .809 & .713 & .721 & .701",
    );
}

#[test]
fn markdown_with_mathematics_and_line_breaks() {
    assert_keeps_bold(
        r"## Results

Structure | Method | Overall<br>Dice $\uparrow$ | Male<br>Dice | Female<br>Dice | Overall<br>IoU | Male<br>IoU | Female<br>IoU
:-- | :-- | :-: | :-: | :-: | :-: | :-: | :-:
*Cup* | `U-Net` | 0.861** | 0.852 (0.02) | _0.874_ | <u>0.771</u> | 0.762&nbsp;&plusmn;&nbsp;0.1 | 0.785 [0.77, 0.80]
&nbsp; | **Ours** | __0.873__ ± 0.01 | 0.866\* | 0.883 | 0.784 | 0.776 | 0.796
Rim | U-Net | 0.822 | 0.831 | 0.808 | 0.711 | 0.722 | 0.694
| | Ours | $\mathbf{0.819}$ | 0.826 | 0.809 | 0.713 | 0.721 | 0.701",
    );
}

fn html(head: &str, cell: impl Fn(&str, bool) -> String) -> String {
    let row =
        |line: &str| line.split(',').map(|text| cell(text, ["0.873", "0.819"].contains(&text))).collect::<String>();
    format!("{head}{}", PLAIN.lines().map(|line| format!("<tr>\r\n{}</tr>", row(line))).collect::<String>())
}

#[test]
fn clipboard_html_of_office_programs() {
    let excel = "<html><head><style>\n<!--td\n\t{font-weight:400;}\n.xl65\n\t{color:red;\n\tfont-weight:700;}\n-->\n</style></head><body><table><col width=64 span=8>";
    assert_keeps_bold(&html(excel, |text, bold| {
        format!("<td class=xl{} align=right>{text}</td>", 66 - u8::from(bold))
    }));
    let word = "<html xmlns:o=\"urn:o\"><head><!--[if gte mso 9]><xml><w:View>1.5</w:View></xml><![endif]--></head><table class=MsoTableGrid>";
    assert_keeps_bold(&html(word, |text, bold| {
        let tag = if bold { "b" } else { "span" };
        format!(
            "<td\r\nwidth=75><p class=MsoNormal><{tag} style='mso-bidi-font-weight:\r\nnormal'>{text}<o:p></o:p></{tag}></p></td>"
        )
    }));
    assert_keeps_bold(&html("<meta charset='utf-8'><b style=\"font-weight:normal;\"><div><table>", |text, bold| {
        format!(
            "<td><p><span style=\"font-size:11pt;font-weight:{};\">{text}</span></p></td>",
            if bold { 700 } else { 400 }
        )
    }));
    assert_keeps_bold(&html("", |text, bold| format!("<TD>{}{text}", if bold { "<B>" } else { "" })));
}

#[test]
fn html_with_mathml() {
    assert_keeps_bold(&html("<figure><figcaption>Table 3: Results.</figcaption><table>", |text, bold| {
        let shown = if bold { text.replace('8', "𝟖").replace("0.", "𝟎.") } else { text.into() };
        format!(
            "<td class=\"ltx_td\"><math><semantics><mn>{shown}</mn><annotation>{{{text}}}</annotation></semantics></math></td>"
        )
    }));
}

#[test]
fn spreadsheet_text_with_titles_centred_headings_and_wrapped_cells() {
    assert_reads_as_plain(
        "Results by sex\t\t\t\t\t\t\t\r\n\t\t\t\t\t\t\t\r\n\t\t\tDice\t\t\tIoU\t\r\n\t\"Model\nname\"\tTotal\tMale\tFemale\tTotal\tMale\tFemale\r
Cup\tU-Net\t86,1%\t85,2%\t87,4%\t77,1%\t76,2%\t78,5%\r\n\tOurs\t87,3%\t86,6%\t88,3%\t78,4%\t77,6%\t79,6%\r\n\r
Rim\tU-Net\t82,2%\t83,1%\t80,8%\t71,1%\t72,2%\t69,4%\r\n\tOurs\t81,9%\t82,6%\t80,9%\t71,3%\t72,1%\t70,1%\r\nSource: ours\t\t\t\t\t\t\t",
    );
}

#[test]
fn a_workbooks_numbers_are_read_as_it_shows_them() {
    let row = |cells: [(&str, u8); 3]| cells.map(|(text, style)| workbook_cell(text, style)).concat();
    let bytes = workbook(&[row([("Method", 1), ("Dice", 1), ("IoU", 1)]), row([("A", 0), ("0.8", 2), ("0.81234", 3)])]);
    let texts: Vec<_> = read_tables(&bytes).unwrap()[0].rows[1].iter().map(|cell| cell.text.clone()).collect();
    assert_eq!(texts, ["A", "0.8000", "81.23%"]);
    assert_eq!(rules_found(&check(bytes)), [CheckRule::DiceIou]);
}

#[test]
fn two_metrics_in_one_cell() {
    assert_reads_as_plain(
        "\t\tOverall\tMale\tFemale\n\tMethod\tDice/IoU\tDice / IoU\tDSC/Jaccard
Cup\tU-Net\t0.861/0.771\t0.852 / 0.762\t0.874/0.785\n\tOurs\t0.873/0.784\t0.866 / 0.776\t0.883/0.796
Rim\tU-Net\t0.822/0.711\t0.831 / 0.722\t0.808/0.694\n\tOurs\t0.819/0.713\t0.826 / 0.721\t0.809/0.701",
    );
}

#[test]
fn encodings() {
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(PLAIN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(reading(utf16), reading(PLAIN));
    let windows: Vec<_> = PLAIN.replace("0.861", "0.861 ± 0.02").chars().map(|c| c as u8).collect();
    assert_eq!(reading(windows), reading(PLAIN));
    assert_reads_as_plain(&PLAIN.replace("0.861", "０．８６１"));
}

const PDF_BODY: &str = "Cup\nU-Net [12] 0.861 0.852 0.874 0.771 0.762 0.785\nOurs 0.873 0.866 0.883 0.784 0.776 0.796
Rim U-Net [12] 0.822 0.831 0.808 0.711 0.722 0.694\nOurs 0.819 0.826 0.809 0.713 0.721 0.701\n12\n4 Conclusion";

#[test]
fn pdf_headers_in_each_order_of_copying() {
    let headers = [
        "Method\nDice (%) ↑ IoU (%) ↑\nOverall Male Female Overall Male Female",
        "Method Overall Male Female Overall Male Female\nDice Dice Dice IoU IoU IoU",
        "Method\nOverall\nDice\nMale\nDice\nFemale\nDice\nOverall\nIoU\nMale\nIoU\nFemale\nIoU",
        "Method\nDice\nOverall Male Female\nIoU\nOverall Male Female",
        "Setting Dice score Male Dice Female Dice Overall IoU Male IoU Female IoU",
        "Method Dice Male Dice Female Dice Overall IoU Male IoU Female IoU",
        "Method Dice Male Dice Female Dice IoU Male IoU Female IoU",
    ];
    for header in headers {
        assert_reads_as_plain(&format!(
            "12 A. Author et al.\nTable 1. Performance of the cup and\nrim (attribute = Sex)\n{header}\n{PDF_BODY}"
        ));
    }
}

#[test]
fn pdf_text_with_a_cell_on_each_line() {
    assert_reads_as_plain(&format!(
        "Method\nDice\nIoU\nAll\nMale\nFemale\nAll\nMale\nFemale\n{}",
        PDF_BODY.replace("\n12", "").replace(" 0.", "\n0.")
    ));
}

#[test]
fn pdf_text_copied_column_by_column() {
    let rows: Vec<Vec<_>> = PLAIN.lines().map(|line| line.split(',').collect()).collect();
    let block = |rows: &[Vec<&str>]| {
        let columns = (1..8).map(|column| rows.iter().map(|row| row[column]).collect::<Vec<_>>().join("\n"));
        format!("{}\n\n{}", rows[0][0], columns.collect::<Vec<_>>().join("\n\n"))
    };
    assert_reads_as_plain(&format!(
        "{}\n\n{}\n\n{}\n\n7",
        rows[0][1..].join("\n\n"),
        block(&rows[1..3]),
        block(&rows[3..])
    ));
}

#[test]
fn captions_below_their_tables_name_the_metric() {
    let table = |number: u32, metric: &str| {
        format!(
            "Method Overall Male Female\nA 0.80 0.81 0.83\nB 0.80 0.79 0.83\nTable {number}: Mean {metric} by sex.\n"
        )
    };
    let report = check(table(5, "Dice") + &table(6, "Jaccard index"));
    let found: Vec<_> =
        report.tables.iter().map(|table| (table.title.as_str(), table.scores[0].metric.as_str())).collect();
    assert_eq!(found, [("Table 5", "Dice"), ("Table 6", "IoU")]);
}
