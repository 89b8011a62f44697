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
const WIDTH: i32 = 680;
/// Many rows, or a long legend, make a chart taller.
const HEIGHT: i32 = 400;
const FONT: (&str, u32) = ("sans-serif", 18);
/// A generous width for one character, as the reader's fonts are unknown.
const CHARACTER: i32 = 8;
const LINE: i32 = 22;
/// Room for a bar with its name above it.
const ROW: i32 = 40;
/// From a point to its label.
const GAP: i32 = 8;
/// What a legend has before each name.
const KEY: i32 = 26;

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
    /// Text to the right of each point and so many pixels higher, or opposite if it only fits there.
    Labels(Vec<(Point, String)>, i32),
}

impl Series {
    pub fn new(name: impl AsRef<str>, colour: RGBColor, marks: Marks) -> Self {
        Self { name: shortened(name.as_ref(), WIDTH - KEY - GAP), colour, marks }
    }

    pub fn labels(labels: impl IntoIterator<Item = (Point, String)>, lift: i32) -> Self {
        Self::new("", INK, Marks::Labels(labels.into_iter().collect(), lift))
    }
}

impl Chart {
    pub fn to_svg(&self) -> anyhow::Result<String> {
        let mut svg = String::new();
        let size = (WIDTH as u32, self.height() as u32);
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        self.draw(&canvas)?;
        canvas.present()?;
        drop(canvas);
        Ok(svg)
    }

    fn draw(&self, canvas: &DrawingArea<SVGBackend, Shift>) -> anyhow::Result<()> {
        let mut y = self.y.clone();
        y.ticks.iter_mut().for_each(|(_, label)| *label = shortened(label, WIDTH / 2));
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
                    let placed = |(at, label): &(Point, String)| {
                        EmptyElement::at(*at) + placed(label, chart.backend_coord(at).0, *lift)
                    };
                    chart.draw_series(labels.iter().map(placed).collect_vec())
                }
            }?;
        }
        Ok(())
    }

    fn height(&self) -> i32 {
        let legend = self.legend().last().map_or(0, |&(_, (_, y))| (y - 2 * LINE).max(0));
        let rows = if self.y.has_rows { self.y.ticks.len() as i32 } else { 0 };
        HEIGHT.max(3 * LINE + rows * ROW) + legend
    }

    /// Each named series and its place above the chart, where it hides nothing. One needs no legend.
    fn legend(&self) -> Vec<(&Series, (i32, i32))> {
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let (mut x, mut y) = (4, LINE / 2);
        let places = named.map(|series| {
            let room = KEY + width(&series.name);
            if x > 4 && x + room > WIDTH {
                (x, y) = (4, y + LINE);
            }
            let place = (x, y);
            x += room + 10;
            (series, place)
        });
        Some(places.collect_vec()).filter(|places| places.len() > 1).unwrap_or_default()
    }

    /// Draws the legend, and returns its height.
    fn draw_legend(&self, canvas: &DrawingArea<SVGBackend, Shift>) -> anyhow::Result<i32> {
        let mut height = LINE / 2 + 4;
        for (Series { name, colour, marks }, (x, y)) in self.legend() {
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
            canvas.draw(&Text::new(name.as_str(), (x + KEY, y), text_from(HPos::Left)))?;
            height = y + LINE + 2;
        }
        Ok(height)
    }

    /// Drops the points that fall on the pixel of the one before.
    fn thinned(&self, points: &[Point]) -> Vec<Point> {
        let pixel = |(x, y): Point| {
            [self.x.share(x) * f64::from(WIDTH), self.y.share(y) * f64::from(HEIGHT)]
                .map(f64::round)
        };
        points.iter().copied().dedup_by(|&a, &b| pixel(a) == pixel(b)).collect()
    }
}

fn text() -> TextStyle<'static> {
    FONT.into_font().color(&INK)
}

fn text_from(side: HPos) -> TextStyle<'static> {
    text().pos(Pos::new(side, VPos::Center))
}

/// The label of a point that is `x` pixels from the left edge, placed relative to that point.
fn placed(label: &str, x: i32, lift: i32) -> Text<'static, (i32, i32), String> {
    let (left, right) = (x - GAP, WIDTH - x - GAP);
    if width(label) <= right || right >= left {
        Text::new(shortened(label, right), (GAP, -lift), text_from(HPos::Left))
    } else {
        Text::new(shortened(label, left), (-GAP, lift), text_from(HPos::Right))
    }
}

fn width(label: &str) -> i32 {
    CHARACTER * label.chars().count() as i32
}

/// `label` within `room` pixels. The middle goes, since names that start alike differ at their ends.
fn shortened(label: &str, room: i32) -> String {
    let letters = inert(label).chars().collect_vec();
    let most = (room / CHARACTER).max(1) as usize;
    if letters.len() <= most {
        return String::from_iter(letters);
    }
    let half = (most - 1) / 2;
    letters[..half].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}
