"""Eye-dome lighting: a pixel darkens by how far its neighbours stand in front of it.

Depth steps count in pixels' widths, so the shading is the same in perspective and orthographic
views, and at any zoom.
"""

from PySide6.QtGui import QOpenGLContext, QVector2D
from PySide6.QtOpenGL import QOpenGLShader, QOpenGLShaderProgram, QOpenGLVertexArrayObject

from octoseg_app.ui.viewport.orbit import Orbit

GL_TRIANGLES = 0x0004
GL_ZERO = 0
GL_SRC_COLOR = 0x0300
GL_ONE = 1
GL_DEPTH_TEST = 0x0B71
GL_SCISSOR_TEST = 0x0C11
GL_BLEND = 0x0BE2
GL_TEXTURE_2D = 0x0DE1
GL_TEXTURE0 = 0x84C0
REACH_PIXELS = 1.4

VERTEX = """#version 150
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
"""
# Slopes shade a little and edges more, but nothing turns black, so that RGB stays readable.
FRAGMENT = """#version 150
uniform sampler2D depths;
uniform vec2 clipping;
uniform vec2 scale;  // metres a pixel: constant, and for each metre of depth
uniform float reach;
out vec4 shade;

float depthAt(vec2 offset) {
    vec2 last = vec2(textureSize(depths, 0) - 1);
    float z = texelFetch(depths, ivec2(clamp(gl_FragCoord.xy + offset, vec2(0), last)), 0).r;
    return scale.y == 0.0
        ? mix(clipping.x, clipping.y, z)
        : clipping.x * clipping.y / mix(clipping.y, clipping.x, z);
}

void main() {
    float depth = depthAt(vec2(0));
    float pixel = scale.x + scale.y * depth;
    vec4 steps = (depth - vec4(
        depthAt(vec2(reach, 0)), depthAt(vec2(-reach, 0)),
        depthAt(vec2(0, reach)), depthAt(vec2(0, -reach))
    )) / pixel;
    vec4 behind = clamp(steps, 0.0, 30.0);
    vec2 slopes = min(max(behind.xz, behind.yw), 3.0);
    vec2 edges = max(behind.xz + behind.yw - slopes, 0.0);
    float darkness = 0.13 * (slopes.x + slopes.y) + 0.05 * (edges.x + edges.y);
    shade = vec4(vec3(0.3 + 0.7 * exp(-darkness)), 1.0);
}
"""


class EyeDome:
    """Belongs to the OpenGL context that is current when it is made."""

    def __init__(self, context: QOpenGLContext) -> None:
        self._gl = context.functions()
        self._program = QOpenGLShaderProgram(context)
        self._program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, VERTEX)
        self._program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, FRAGMENT)
        self._program.link()
        self._vertices = QOpenGLVertexArrayObject(context)  # empty, but a core profile needs one
        self._vertices.create()

    def shade(
        self, depth_texture: int, orbit: Orbit, clipping: tuple[float, float], pixel_ratio: float
    ) -> None:
        """Darken the bound framebuffer."""
        gl = self._gl
        program = self._program
        scale = (orbit.metres_a_pixel, 0) if orbit.is_flat else (0, 1 / orbit.focal_pixels)
        program.bind()
        program.setUniformValue1i(program.uniformLocation("depths"), 0)
        program.setUniformValue1f(program.uniformLocation("reach"), REACH_PIXELS * pixel_ratio)
        program.setUniformValue(program.uniformLocation("clipping"), QVector2D(*clipping))
        program.setUniformValue(program.uniformLocation("scale"), QVector2D(*scale))
        gl.glActiveTexture(GL_TEXTURE0)
        gl.glBindTexture(GL_TEXTURE_2D, depth_texture)
        gl.glDisable(GL_DEPTH_TEST)
        gl.glDisable(GL_SCISSOR_TEST)
        gl.glEnable(GL_BLEND)
        gl.glBlendFuncSeparate(GL_ZERO, GL_SRC_COLOR, GL_ZERO, GL_ONE)
        self._vertices.bind()
        gl.glDrawArrays(GL_TRIANGLES, 0, 3)
        self._vertices.release()
        gl.glBindTexture(GL_TEXTURE_2D, 0)
        program.release()
