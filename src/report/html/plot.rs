//! Line charts as inline SVG. Their fonts and colours come from `page.css`.

use maud::{Markup, html};

use crate::check::Number;
use crate::number::{Interval, four_digits, tick_label};

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 270.0;
/// The space around the plot area: left, right, top and bottom.
const MARGINS: [f64; 4] = [62.0, 18.0, 12.0, 44.0];
/// An axis resolves no difference below this, and shows no value above its inverse.
const TINY: f64 = 1e-300;
/// The number of colours for series that `page.css` defines.
const COLOURS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Line,
    /// A dashed line to compare with, such as the unrestricted optimum.
    Reference,
    /// A dotted line, for another thing to compare with.
    SecondReference,
    /// Darker dashes and dots, for a third.
    ThirdReference,
    /// Each value holds until the next point.
    Stairs,
    /// Points without a line, since what lies between them is not achievable.
    Dots,
}

#[derive(Default)]
pub struct Series {
    pub name: String,
    /// A value that is not finite leaves a gap in the line.
    pub points: Vec<(f64, f64)>,
    /// The positions at which only bounds are known. Each gets an error bar, which reaches the edge of the chart if a
    /// bound is infinite.
    pub unknown: Vec<(f64, Interval)>,
    pub look: Look,
}

struct PlotAxis {
    ticks: Vec<f64>,
    /// The positions of the first tick and the last, in pixels.
    ends: [f64; 2],
}

impl PlotAxis {
    /// An axis whose ticks enclose `values`, in steps of 1, 2 or 5 times a power of ten. If all values are integers, so
    /// are the ticks.
    fn new(values: impl Iterator<Item = f64> + Clone, ends: [f64; 2]) -> PlotAxis {
        let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.clone().fold(f64::MIN, f64::max));
        let is_flat = high - low <= 1e-9 * low.abs().max(high.abs()) + TINY;
        let (low, high) = if is_flat { (low.min(0.0), if high > TINY { high } else { 1.0 }) } else { (low, high) };
        let least = ((high - low) / 6.0).max(if values.clone().all(|value| value.fract() == 0.0) { 1.0 } else { 0.0 });
        let unit = 10f64.powf(least.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|factor| unit * factor >= least).unwrap_or(10.0);
        let ticks = (low / step + 1e-9).floor() as i64..=(high / step - 1e-9).ceil() as i64;
        PlotAxis { ticks: ticks.map(|tick| tick as f64 * step).collect(), ends }
    }

    /// The position of `value`, to a tenth of a pixel.
    fn place(&self, value: f64) -> f64 {
        let share = (value - self.ticks[0]) / (self.ticks[self.ticks.len() - 1] - self.ticks[0]);
        ((self.ends[0] + share * (self.ends[1] - self.ends[0])) * 10.0).round() / 10.0
    }
}

/// Draws `all` series in one chart. The result is empty if none has a finite point or an error bar.
pub fn chart(title: &str, x_name: &str, y_name: &str, all: &[Series]) -> Markup {
    let is_finite = |point: &(f64, f64)| point.0.abs() < 1.0 / TINY && point.1.abs() < 1.0 / TINY;
    let points = all.iter().flat_map(|series| &series.points).copied().filter(is_finite);
    let unknown = all.iter().flat_map(|series| &series.unknown).filter(|unknown| is_finite(&(unknown.0, 0.0)));
    let across = points.clone().map(|point| point.0).chain(unknown.clone().map(|unknown| unknown.0));
    let ends =
        unknown.clone().flat_map(|(_, bounds)| [bounds.lower, bounds.upper]).filter(|&end| is_finite(&(0.0, end)));
    let heights = points.map(|point| point.1).chain(ends);
    if across.clone().next().is_none() {
        return html! {};
    }
    let [left, right, top, bottom] = [MARGINS[0], WIDTH - MARGINS[1], MARGINS[2], HEIGHT - MARGINS[3]];
    let x = PlotAxis::new(across, [left, right]);
    let y = PlotAxis::new(heights.clone().chain(heights.clone().next().is_none().then_some(0.0)), [bottom, top]);
    let height = |end: f64| y.place(end).clamp(top, bottom);
    let line = |stretch: &[(f64, f64)], look: Look| {
        let corner =
            |index: usize| (index > 0 && look == Look::Stairs).then(|| (stretch[index].0, stretch[index - 1].1));
        let points = (0..stretch.len()).flat_map(|index| corner(index).into_iter().chain([stretch[index]]));
        points.map(|(a, b)| format!("{},{}", x.place(a), y.place(b))).collect::<Vec<_>>().join(" ")
    };
    let class = |index: usize| match all[index].look {
        Look::Reference => "reference".into(),
        Look::SecondReference => "reference second".into(),
        Look::ThirdReference => "reference third".into(),
        _ => format!("series{}", index % COLOURS),
    };
    html! {
        figure {
            figcaption { (title) }
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(title) {
                @for &value in &y.ticks {
                    line.grid x1=(left) x2=(right) y1=(y.place(value)) y2=(y.place(value)) {}
                    text x=(left - 6.0) y=(y.place(value) + 4.0) text-anchor="end" { (tick_label(value)) }
                }
                @for &value in &x.ticks {
                    line.grid x1=(x.place(value)) x2=(x.place(value)) y1=(bottom) y2=(bottom + 4.0) {}
                    text x=(x.place(value)) y=(bottom + 18.0) text-anchor="middle" { (tick_label(value)) }
                }
                text x=((left + right) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { (x_name) }
                text transform={ "translate(12," ((top + bottom) / 2.0) ") rotate(-90)" } text-anchor="middle" { (y_name) }
                @for (index, series) in all.iter().enumerate() {
                    g class=(class(index)) {
                        @for stretch in series.points.split(|point| !is_finite(point)).filter(|_| series.look != Look::Dots) { polyline points=(line(stretch, series.look)) {} }
                        @for &(a, bounds) in series.unknown.iter().filter(|unknown| is_finite(&(unknown.0, 0.0))) {
                            line.bounds x1=(x.place(a)) x2=(x.place(a)) y1=(height(bounds.lower)) y2=(height(bounds.upper)) {
                                title { (x_name) "=" (tick_label(a)) ": unknown, " (Number::Within(bounds).between()) }
                            }
                        }
                        @for &(a, b) in series.points.iter().filter(|point| is_finite(point) && !matches!(series.look, Look::Reference | Look::SecondReference | Look::ThirdReference)) {
                            circle cx=(x.place(a)) cy=(y.place(b)) r="3.5" { title { (x_name) "=" (tick_label(a)) ": " (four_digits(b)) } }
                        }
                    }
                }
            }
            @if unknown.clone().next().is_some() { p.dim { "A bar stands for a result that is unknown, and spans its proven bounds." } }
            @if all.len() > 1 {
                ul.legend { @for (index, series) in all.iter().enumerate() { li class=(class(index)) { span { (series.name) } } } }
            }
        }
    }
}
