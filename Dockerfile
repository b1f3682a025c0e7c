FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/lexfit UV_PYTHON_DOWNLOADS=never UV_LINK_MODE=copy
WORKDIR /source
# The dependencies first, so that a change to the source does not fetch them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 lexfit
COPY --from=build /opt/lexfit /opt/lexfit
ENV PATH=/opt/lexfit/bin:$PATH
USER lexfit
WORKDIR /home/lexfit
# So that containers start at once. On another kind of processor a worker compiles them anew.
RUN python -c "from lexfit.search.methods import compile_kernels; compile_kernels()"
EXPOSE 8000
CMD ["lexfit", "serve", "--host", "0.0.0.0"]
