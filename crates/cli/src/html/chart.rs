//! Draws every chart, as SVG.

use itertools::Itertools;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::Axis;
use crate::print::inert;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(204, 121, 167),
    RGBColor(0, 0, 0),
];
/// For baselines and targets.
pub const GREY: RGBColor = RGBColor(130, 137, 145);
const INK: RGBColor = RGBColor(40, 46, 54);
const GRID: RGBColor = RGBColor(228, 231, 235);
const SIZE: (u32, u32) = (680, 400);
const FONT: (&str, u32) = ("sans-serif", 18);
/// A generous width for one character, as the reader's fonts are unknown.
const CHARACTER: i32 = 8;
const LINE: i32 = 22;
const LABEL_CHARACTERS: usize = 40;

pub type Point = (f64, f64);

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

pub struct Series {
    /// For the legend, which leaves out an empty one.
    name: String,
    colour: RGBColor,
    marks: Marks,
}

pub enum Marks {
    Line(Vec<Point>),
    /// A broad line, which still shows when another lies on it.
    Band(Vec<Point>),
    Dashes(Vec<Point>),
    Dots(Vec<Point>),
    /// Opposite corners.
    Blocks(Vec<[Point; 2]>),
    /// Text to the right of each point, and so many pixels higher.
    Labels(Vec<(Point, String)>, i32),
}

impl Series {
    pub fn new(name: impl AsRef<str>, colour: RGBColor, marks: Marks) -> Self {
        Self { name: shortened(name.as_ref()), colour, marks }
    }

    pub fn labels(labels: impl IntoIterator<Item = (Point, String)>, lift: i32) -> Self {
        Self::new("", INK, Marks::Labels(labels.into_iter().collect(), lift))
    }
}

impl Chart {
    pub fn to_svg(&self) -> anyhow::Result<String> {
        let mut svg = String::new();
        let canvas = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        canvas.fill(&WHITE)?;
        self.draw(&canvas)?;
        canvas.present()?;
        drop(canvas);
        Ok(svg)
    }

    fn draw(&self, canvas: &DrawingArea<SVGBackend, Shift>) -> anyhow::Result<()> {
        let mut y = self.y.clone();
        y.ticks.iter_mut().for_each(|(_, label)| *label = shortened(label));
        let widest = y.ticks.iter().map(|(_, label)| width(label)).max().unwrap_or(0);
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(self.draw_legend(canvas)?)
            .margin_right(40)
            .margin_left(4)
            .x_label_area_size(54)
            .y_label_area_size(widest + if y.title.is_empty() { 14 } else { 40 })
            .build_cartesian_2d(self.x.clone(), y)?;
        let mut mesh = chart.configure_mesh();
        if self.y.has_rows {
            mesh.disable_y_mesh();
        }
        mesh.x_desc(inert(&self.x.title)).y_desc(inert(&self.y.title)).label_style(text());
        mesh.bold_line_style(GRID).axis_style(GREY).draw()?;

        for Series { colour, marks, .. } in &self.series {
            let (pen, fill) = (colour.stroke_width(2), colour.filled());
            match marks {
                Marks::Line(points) => {
                    chart.draw_series(LineSeries::new(self.thinned(points), pen))
                }
                Marks::Band(points) => {
                    chart.draw_series(LineSeries::new(self.thinned(points), colour.stroke_width(6)))
                }
                Marks::Dashes(points) => {
                    chart.draw_series(DashedLineSeries::new(self.thinned(points), 7, 5, pen))
                }
                Marks::Dots(points) => {
                    chart.draw_series(points.iter().map(|&point| Circle::new(point, 5, fill)))
                }
                Marks::Blocks(blocks) => {
                    chart.draw_series(blocks.iter().map(|&corners| Rectangle::new(corners, fill)))
                }
                Marks::Labels(labels, lift) => {
                    chart.draw_series(labels.iter().map(|(at, label)| {
                        EmptyElement::at(*at) + Text::new(shortened(label), (8, -lift), beside())
                    }))
                }
            }?;
        }
        Ok(())
    }

    /// Lays the legend out above the chart, where it hides nothing, and returns its height.
    fn draw_legend(&self, canvas: &DrawingArea<SVGBackend, Shift>) -> anyhow::Result<i32> {
        let named = self.series.iter().filter(|series| !series.name.is_empty()).collect_vec();
        if named.len() < 2 {
            return Ok(LINE / 2 + 4);
        }
        let (mut x, mut y) = (4, LINE / 2);
        for Series { name, colour, marks } in named {
            if x > 4 && x + 26 + width(name) > SIZE.0 as i32 {
                (x, y) = (4, y + LINE);
            }
            let key = |from, to, half| {
                Rectangle::new([(x + from, y - half), (x + to, y + half)], colour.filled())
            };
            match marks {
                Marks::Dots(_) => canvas.draw(&Circle::new((x + 14, y), 5, colour.filled()))?,
                Marks::Band(_) => canvas.draw(&key(0, 20, 3))?,
                Marks::Blocks(_) => canvas.draw(&key(6, 20, 7))?,
                Marks::Dashes(_) => canvas.draw(&key(0, 8, 1)).and(canvas.draw(&key(12, 20, 1)))?,
                _ => canvas.draw(&key(0, 20, 1))?,
            }
            canvas.draw(&Text::new(name.as_str(), (x + 26, y), beside()))?;
            x += 36 + width(name);
        }
        Ok(y + LINE + 2)
    }

    /// Drops the points that fall on the pixel of the one before.
    fn thinned(&self, points: &[Point]) -> Vec<Point> {
        let pixel = |(x, y): Point| {
            [self.x.share(x) * f64::from(SIZE.0), self.y.share(y) * f64::from(SIZE.1)]
                .map(f64::round)
        };
        points.iter().copied().dedup_by(|&a, &b| pixel(a) == pixel(b)).collect()
    }
}

fn text() -> TextStyle<'static> {
    FONT.into_font().color(&INK)
}

fn beside() -> TextStyle<'static> {
    text().pos(Pos::new(HPos::Left, VPos::Center))
}

fn width(label: &str) -> i32 {
    CHARACTER * label.chars().count() as i32
}

fn shortened(label: &str) -> String {
    let label = inert(label);
    match label.char_indices().nth(LABEL_CHARACTERS) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label,
    }
}
