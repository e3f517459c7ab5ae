//! For one case IoU = D / (2 - D). That is convex and at most D, so means obey D / (2 - D) <= IoU <= D.

use super::{TableRemarks, places, portion};
use crate::check::breakdown::Known;
use crate::check::heading::Statistic;
use crate::check::number::Interval;
use crate::check::report::{CheckRule, Remark};
use crate::check::scores::Score;
use crate::check::sequences::gather;

const RULE: CheckRule = CheckRule::DiceIou;

fn finding(dice: Known, iou: Known, remarks: &TableRemarks) -> Option<Remark> {
    let Interval { low, high } = dice.value.range;
    let low = low.clamp(0.0, 1.0);
    let possible = Interval { low: low / (2.0 - low), high };
    if iou.value.range.overlaps(possible) {
        return None;
    }
    let (dice_name, iou_name) = (dice.score.subject.column_name(), iou.score.subject.column_name());
    let allowed = iou.value.format_range(possible);
    let sentence = format!(
        "{iou_name} {} cannot be reconciled with {dice_name} {}, which allows an IoU of {allowed}.",
        iou.value, dice.value
    );
    Some(Remark {
        arithmetic: vec![
            format!(
                "Dice stands for {}, and IoU for {}.",
                dice.value.format_range(dice.value.range),
                iou.value.format_range(iou.value.range)
            ),
            format!(
                "On the 0 to 1 scale, mean IoU is at least Dice / (2 − Dice) = {:.5} and at most Dice = {high:.5}.",
                possible.low
            ),
        ],
        assumptions: vec![
            "Dice and IoU are means over the same cases and classes, so neither counts the background alone".into(),
        ],
        compared_with: places([dice]),
        ..remarks.remark_on(iou, RULE, sentence)
    })
}

pub(in crate::check) fn check(scores: &[Score], remarks: &mut TableRemarks) {
    let means =
        scores.iter().filter(|score| score.subject.quantity.statistic == Statistic::Mean).filter_map(Score::known);
    let (mut pairs, mut hold) = (0, 0);
    for same_cases in
        gather(means, |it| (&it.score.subject.series, &it.score.subject.attribute, &it.score.subject.cases))
    {
        let named =
            |name| same_cases.iter().find(|it| it.score.subject.quantity.metric.is_some_and(|it| it.name == name));
        let Some((&dice, &iou)) = named("Dice").zip(named("IoU")) else { continue };
        remarks.checked.extend(places([dice, iou]));
        pairs += 1;
        match finding(dice, iou, remarks) {
            Some(finding) => remarks.findings.push(finding),
            None => hold += 1,
        }
    }
    if pairs == 0 {
        remarks.skip(RULE, "No Dice has an IoU of the same cases beside it.");
    } else if hold > 0 {
        remarks.pass(RULE, format!("Dice / (2 − Dice) ≤ IoU ≤ Dice holds for {}.", portion(hold, pairs, "pair")));
    }
}
