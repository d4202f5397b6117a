//! How many problems are proved within each amount of time.

use plotters::prelude::*;

/// Colours that stay apart for colour-blind readers (Okabe and Ito).
const COLOURS: [RGBColor; 3] =
    [RGBColor(110, 110, 110), RGBColor(0, 114, 178), RGBColor(213, 94, 0)];

/// The proofs of one contestant.
pub struct Curve<'a> {
    /// For the legend.
    pub name: &'a str,
    /// The CPU time of each proof.
    pub seconds: Vec<f64>,
}

/// An SVG picture of `curves`, up to `limit` seconds on a logarithmic axis.
pub fn proofs_against_time(curves: &[Curve], limit: f64) -> anyhow::Result<String> {
    let mut svg = String::new();
    let most = curves.iter().map(|curve| curve.seconds.len()).max().unwrap_or(0);
    let start = (limit / 100.0).min(0.004);
    {
        let area = SVGBackend::with_string(&mut svg, (720, 360)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d((start..limit).log_scale(), 0..most + most / 10 + 1)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 16))
            .x_label_formatter(&|seconds| format!("{}", *seconds as f32))
            .x_desc("CPU seconds")
            .y_desc("Problems proved")
            .draw()?;
        for (curve, colour) in curves.iter().zip(COLOURS.into_iter().cycle()) {
            let times = (0..=200).map(|step| start * (limit / start).powf(f64::from(step) / 200.0));
            let points = times.map(|time| {
                (time, curve.seconds.iter().filter(|&&seconds| seconds <= time).count())
            });
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style))?
                .label(curve.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .label_font(("sans-serif", 16))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
