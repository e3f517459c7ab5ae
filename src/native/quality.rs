//! From a real and a generated set to their report.

use std::path::Path;

use anyhow::{Result, bail};

use super::io::read_file;
use super::{Disk, Input, Progress, Refusal, Screen, WayOut};
use crate::files;
use crate::intake::SideChoice;
use crate::quality::features::{Network, Preprocessing};
use crate::quality::intake::{Extractor, SetPlan, read_set};
use crate::quality::{
    CaseTable, GroupChoice, QualityOptions, QualityReport, QualityRun, QualityWork, SampleSet, SetSide,
};

/// One of the two sets.
pub struct GivenSet {
    pub files: Input,
    pub cases: Option<Input>,
    /// How to read masks for their outlines.
    pub masks: SideChoice,
}

/// The real set and then the generated one, listed and not yet read.
pub struct Sets {
    pub disk: Disk,
    pub plans: [SetPlan; 2],
    tables: [Option<CaseTable>; 2],
}

pub fn is_network(features: &Path) -> bool {
    features.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("onnx"))
}

/// `features` is `pixels`, `outlines` or a network's file.
pub fn extractor(features: &Path, preprocessing: Option<Preprocessing>) -> Result<Extractor> {
    match features.to_str() {
        _ if is_network(features) => {
            let name = features.file_name().unwrap_or_default().to_string_lossy();
            Ok(Extractor::Network(Network::load(&name, read_file(features)?, preprocessing)?.into()))
        }
        _ if preprocessing.is_some() => {
            bail!(Refusal { cause: "preprocessing is for a network.".into(), way_out: WayOut::Network })
        }
        Some("pixels") => Ok(Extractor::Pixels),
        Some("outlines") => Ok(Extractor::Outlines),
        _ => bail!("{}: these are no known features. Give pixels, outlines or an .onnx file", features.display()),
    }
}

impl Sets {
    pub fn open([real, generated]: &[GivenSet; 2]) -> Result<Self> {
        let mut disk = Disk::default();
        let mut plan = |set: &GivenSet| -> Result<SetPlan> {
            let listing = files::list(&disk.add_input(&set.files)?, &disk);
            Ok(SetPlan::new(&set.files.name().to_string_lossy(), listing, set.masks.clone())?)
        };
        let plans = [plan(real)?, plan(generated)?];
        let table = |set: &GivenSet| -> Result<Option<CaseTable>> {
            let Some(input) = &set.cases else { return Ok(None) };
            Ok(Some(CaseTable::read(&input.name().to_string_lossy(), &input.read()?)?))
        };
        Ok(Self { disk, plans, tables: [table(real)?, table(generated)?] })
    }

    /// `on_read` gets each set's features as soon as they are known.
    pub fn compare(
        &self,
        extractor: &Extractor,
        options: QualityOptions,
        groups: &GroupChoice,
        skip_unreadable: bool,
        screen: &dyn Screen,
        on_read: &mut dyn FnMut(SetSide, &SampleSet),
    ) -> Result<QualityReport> {
        let read_both = |extractor: &Extractor, on_read: &mut dyn FnMut(SetSide, &SampleSet)| -> Result<QualityRun> {
            let mut run = QualityRun::default();
            run.set_options(options)?;
            run.set_grouping(self.tables.clone(), groups.clone());
            if skip_unreadable {
                run.leave_out_unreadable();
            }
            while let QualityWork::Read { side } = run.next_work() {
                let set = self.read(side, extractor, screen)?;
                on_read(side, &set);
                run.record(side, set.into());
            }
            if let QualityWork::Confirm { left_out } = run.next_work() {
                let cause = format!("{}. Files that give no sample: {};", left_out[0], left_out.len());
                bail!(Refusal { cause, way_out: WayOut::SkipUnreadable });
            }
            run.find_groups()?;
            Ok(run)
        };
        // A network can take an hour, so a damaged file or a mistyped column is found first, on pixels.
        if !matches!(extractor, Extractor::Pixels | Extractor::Outlines) {
            read_both(&Extractor::Pixels, &mut |_, _| {})?;
        }
        let mut run = read_both(extractor, on_read)?;
        while let QualityWork::Compute { .. } = run.next_work() {
            run.compute(&mut Progress::of_stages(screen))?;
        }
        Ok(run.finish()?)
    }

    fn read(&self, side: SetSide, extractor: &Extractor, screen: &dyn Screen) -> Result<SampleSet> {
        let (plan, mut lines) = (&self.plans[side as usize], Progress::of_stages(screen));
        Ok(read_set(plan, extractor, &self.disk, &mut |done, total| lines("Reading", done, total))?)
    }
}
